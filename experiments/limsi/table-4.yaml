task: tracking
corpus: [current-events, tdt2-counts, epimine, ecbplus, groundnews, uci-headlines, whodon]
conditions:
  - {nt: 1, transcripts: manual, boundaries: reference}
  - {nt: 1, transcripts: asr, boundaries: [reference, automatic]}
  - {nt: 4, transcripts: manual, boundaries: reference}
  - {nt: 4, transcripts: asr, boundaries: [reference, automatic]}
systems:
  LIMSI-1:
    method: limsi
    threshold: tune
    expansion: {fraction: tune, stories: 5}
    adaptation: {threshold: {tune: [0.3, 0.45, 0.7, 1.0, 1.5]}, weight: confidence, steps: none}
  LIMSI-2:
    method: limsi
    threshold: tune
    adaptation: {threshold: {tune: [0.3, 0.45, 0.7, 1.0, 1.5]}, weight: confidence, steps: none}
baseline: LIMSI-2
measures: [cost, min-cost]
exhibit:
  title: "LIMSI, Table 4: the two submitted systems on held-out topics"
  licensed:
    systems.LIMSI-1.expansion.corpus: Newspapers
    split: test
  published:
    note: TDT2001's official costs. LIMSI-1 expands and adapts; LIMSI-2 only adapts. On TDT3 we hold out topics 31001 to 31060, since the paper does not list NIST's choice.
    header: [condition, LIMSI-1, LIMSI-2]
    rows:
      - ["Nt 1, manual, reference", 0.1213, ~]
      - ["Nt 1, ASR, reference", 0.1294, ~]
      - ["Nt 1, ASR, automatic", 0.1797, ~]
      - ["Nt 4, ASR, reference", 0.1415, 0.1490]
      - ["Nt 4, ASR, automatic", 0.1842, 0.1921]
  claims:
    - says: On held-out topics, expansion improves the adapted system at Nt 4
      measure: cost
      system: LIMSI-1
      where: {nt: 4, transcripts: manual}
      against: {system: LIMSI-2}
      expect: lower
      published: 0.95
