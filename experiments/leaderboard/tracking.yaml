description: >-
  Every system is tuned on dev. The yardstick is the papers' system that did best there. The encoder needs the
  dense extra and text.
task: tracking
corpus: [current-events, tdt2-counts, epimine]
conditions: {nt: [1, 4]}
skip_unsupported: true
systems:
  Yardstick: {best_of: [LIMSI, UMass, UMass with time, UMass adaptive]}
  LIMSI:
    method: limsi
    statistics: tune
    topic_weight: {tune: [0.1, 0.25, 0.5]}
    expansion: {tune: [none, {fraction: 0.3, stories: 5}, {fraction: 1, stories: 5}]}
    adaptation: {tune: [none, {threshold: 0.3, weight: 0.1, steps: none}, {threshold: 0.7, weight: 0.1, steps: 3}]}
    threshold: tune
  UMass: &umass
    method: inquery-static
    statistics: tune
    selection: tune
    query_size: {tune: [20, 50, 200]}
    learner: {tune: [none, eg]}
    theta: {tune: [0.05, 0.1, 0.2, 0.3, 0.4, 0.5]}
    threshold: tune
  UMass with time: {<<: *umass, beta: {tune: [0.00001, 0.00003, 0.0001, 0.0003]}}
  UMass adaptive:
    method: inquery-adaptive
    statistics: tune
    theta: {tune: [none, 0.1, 0.2, 0.3]}
    agglomeration_theta: {tune: [0.55, 0.85]}
    keeps_sigma: false
    threshold: tune
  Clock only: {method: clock, threshold: tune}
  Cosine: {method: cosine, statistics: tune, threshold: tune}
  Rocchio: {method: rocchio, gamma: tune, negatives: tune, threshold: tune}
  Normalised LR: {method: normalised-lr, statistics: tune, topic_weight: tune, threshold: tune}
  Contrast, defaults: contrast
  Contrast: &ours {method: contrast, ordinariness: tune, neighbours: tune, recency: tune, threshold: tune}
  Contrast with encoder: {<<: *ours, encoder: true, encoder_weight: {tune: [0.1, 0.2]}}
baseline: Yardstick
measures: [min-cost, cost]
