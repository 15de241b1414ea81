task: tracking
corpus: [current-events, tdt2-counts, epimine, ecbplus, groundnews, uci-headlines, whodon]
conditions: {transcripts: [asr, manual], nt: [1, 2, 4]}
systems:
  Static: {method: inquery-static, theta: tune}
  Adaptive: {method: inquery-adaptive, agglomeration_theta: 0.85, keeps_sigma: false, theta: {tune: {from: 0.05, to: 0.85, step: 0.1}}}
baseline: Static
objective: story-tdt2-cost
measures: [story-tdt2-cost]
exhibit:
  title: "UMass, Table 3: static against adaptive tracking"
  published:
    note: Story-weighted TDT2 cost on 21 topics. Captions are our manual transcripts.
    header: [system, Nt 1, Nt 2, Nt 4]
    rows:
      - ["Static, ASR", 0.0073, 0.0069, 0.0070]
      - ["Adaptive, ASR", 0.0103, 0.0107, 0.0059]
      - ["Static, captions", 0.0081, 0.0071, 0.0066]
      - ["Adaptive, captions", 0.0122, 0.0075, 0.0064]
  claims:
    - says: Adaptive queries beat static ones at Nt 4
      measure: story-tdt2-cost
      system: Adaptive
      where: {nt: 4, transcripts: manual}
      against: {system: Static}
      expect: lower
      published: 0.97
    - says: Adaptive queries are worse at Nt 1
      measure: story-tdt2-cost
      system: Adaptive
      where: {nt: 1, transcripts: manual}
      against: {system: Static}
      expect: higher
      published: 1.51
    - says: Recognised speech changes tracking little
      measure: story-tdt2-cost
      system: Static
      where: {nt: 4, transcripts: asr}
      against: {transcripts: manual}
      expect: similar
      published: 1.06
