description: Each tracker judges pairs of stories that are sampled as at NIST, with its threshold chosen on dev.
task: link
corpus: [current-events, tdt2-counts, epimine]
systems:
  LIMSI: {method: limsi, threshold: tune}
  UMass: {method: inquery-static, threshold: tune}
  Cosine: {method: cosine, threshold: tune}
baseline: LIMSI
measures: [min-cost, cost]
