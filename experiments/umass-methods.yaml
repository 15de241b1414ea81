description: UMass's trackers and their variants, each with theta and its decision threshold tuned on dev.
task: tracking
corpus: [current-events, tdt2-counts, epimine]
conditions: {nt: [1, 4]}
systems:
  Static: &static {method: inquery-static, theta: tune, threshold: tune}
  Query size: {<<: *static, query_size: tune}
  Contrast: {<<: *static, selection: contrast}
  Stream idf: {<<: *static, statistics: incremental}
  No idf: {<<: *static, idf: false}
  Time: {<<: *static, clock: stories, beta: {tune: [0, 0.000001, 0.000003, 0.00001, 0.00003, 0.0001]}}
  DFO: {<<: *static, learner: dfo}
  EG: {<<: *static, learner: eg}
  Adaptive:
    method: inquery-adaptive
    theta: {tune: [none, 0.1, 0.2, 0.3, 0.4]}
    agglomeration_theta: {tune: [0.55, 0.85]}
    keeps_sigma: false
    threshold: tune
baseline: Static
measures: [min-cost, cost]
