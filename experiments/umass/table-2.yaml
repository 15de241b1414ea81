task: tracking
corpus: [current-events, tdt2-counts, epimine, ecbplus, groundnews, uci-headlines, whodon]
conditions: {nt: [1, 2, 4]}
systems:
  Adaptive: {method: inquery-adaptive, agglomeration_theta: 0.85, keeps_sigma: false, theta: {tune: {from: 0.05, to: 0.85, step: 0.1}}}
objective: story-tdt2-cost
measures: [theta]
exhibit:
  title: "UMass, Table 2: the adaptive tracker's theta"
  published:
    note: The agglomeration theta is 0.85. The scan lost the row labels, which we read as Nt 1, 2 and 4.
    header: [Nt, theta]
    rows: [[1, 0.45], [2, 0.55], [4, 0.65]]
  claims:
    - says: The adaptive theta rises with Nt
      measure: theta
      system: Adaptive
      where: {nt: 4}
      against: {nt: 1}
      expect: higher
      published: 1.44
