# What `tdtlab reproduce` runs, and how the papers used LDC's corpora. Each corpus lists choices, of which the
# first whose roles are all given is taken.
releases:
  tdt1: [1994-07-01, 1995-07-01]
  tdt2: [1998-01-01, 1998-07-01]
  tdt3: [1998-10-01, 1999-01-01]
substitutes: [idf, expansion]
papers:
  limsi:
    name: LIMSI
    citation: "Lo and Gauvain, The LIMSI Topic Tracking System for TDT2001"
    release: tdt3
    exhibits: [table-1, table-2, figure-1, table-3, figure-2, figure-3, figure-4, adaptation-steps, ceiling, table-4]
    corpora:
      TDT3:
        - {path: [tdt3], from: 1998-10-01, before: 1999-01-01}
      General English:
        - {path: [tdt2], from: 1998-01-01, before: 1998-07-01, transcripts: asr}
        - {path: [reuters21578], note: "Reuters-21578 stands in for TDT2 as LIMSI's general model: give --corpus tdt2=PATH."}
      Newspapers:
        - {path: [expansion], columns: {time: none}}
        - path: [tdt2]
          before: 1998-07-01
          from: 1998-01-01
          sources: [NYT]
          note: "TDT2's New York Times stories stand in for LIMSI's 42 million words of newspaper text: give --corpus expansion=PATH."
        - {path: [reuters21578], note: "Reuters-21578 stands in for LIMSI's expansion corpus: give --corpus expansion=PATH."}
    settings:
      corpus: TDT3
      background: General English
      split: dev
      splits: {dev: {topics: 30001-30060}, test: {topics: 31001-31060}}
  umass:
    name: UMass
    citation: "Papka, Allan and Lavrenko, UMASS Approaches to Detection and Tracking at TDT2"
    release: tdt2
    exhibits:
      - table-1
      - figure-3
      - table-2
      - table-3
      - figure-4
      - table-4
      - query-size
      - idf-source
      - figure-1
      - figure-2
      - dynamic-idf
      - first-stories
      - links-with-time
    corpora:
      TDT2 evaluation:
        - {path: [tdt2], from: 1998-05-01, before: 1998-07-01, translated: false}
      Development:
        - {path: [tdt1, tdt2], before: 1998-05-01, translated: false}
        - path: [tdt2]
          before: 1998-05-01
          from: 1998-01-01
          translated: false
          note: "UMass also tuned on TDT1, which was not given: give --corpus tdt1=PATH."
      Auxiliary:
        - {path: [idf], columns: {time: none}}
        - {path: [reuters21578], note: "Reuters-21578 stands in for the TREC volumes that gave UMass its idf: give --corpus idf=PATH."}
    settings:
      corpus: TDT2 evaluation
      background: Auxiliary
      splits: {dev: {corpus: Development}, test: {topics: 20067-20100}}
