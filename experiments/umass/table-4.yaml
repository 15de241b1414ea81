task: tracking
corpus: [current-events, tdt2-counts, epimine, ecbplus, groundnews, uci-headlines, whodon]
conditions: {nt: 4, transcripts: [asr, manual]}
systems:
  Static: &static {method: inquery-static, theta: tune}
  Adaptive: {method: inquery-adaptive, agglomeration_theta: 0.85, keeps_sigma: false, theta: {tune: {from: 0.05, to: 0.85, step: 0.1}}}
  DFO: {<<: *static, learner: dfo}
  EG: {<<: *static, learner: eg}
  MWF: {<<: *static, multiword: true}
baseline: Static
objective: story-tdt2-cost
measures: [story-tdt2-cost, tdt2-cost]
exhibit:
  title: "UMass, Table 4: weight learning and multiword features"
  published:
    note: TDT2 cost at Nt 4 on recognised speech and newswire.
    header: [system, story-weighted, topic-weighted]
    rows:
      - [Static, 0.0070, 0.0066]
      - [Adaptive, 0.0059, 0.0074]
      - [DFO, 0.0061, 0.0067]
      - [EG, 0.0070, 0.0080]
      - [MWF, 0.0072, 0.0064]
  claims:
    - says: DFO does little at Nt 4
      measure: tdt2-cost
      system: DFO
      where: {transcripts: manual}
      against: {system: Static}
      expect: similar
      published: 1.02
    - says: EG does little at Nt 4
      measure: story-tdt2-cost
      system: EG
      where: {transcripts: manual}
      against: {system: Static}
      expect: similar
      published: 1.0
    - says: Multiword features do little at Nt 4
      measure: tdt2-cost
      system: MWF
      where: {transcripts: manual}
      against: {system: Static}
      expect: similar
      published: 0.97
