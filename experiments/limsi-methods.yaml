description: LIMSI's expansion and adaptation, each tuned on dev.
task: tracking
corpus: [current-events, tdt2-counts, epimine]
conditions: {nt: [1, 4]}
systems:
  Baseline: {method: limsi, threshold: tune}
  Expansion:
    method: limsi
    threshold: tune
    expansion: &expansion {fraction: tune, stories: {tune: [5, 15]}}
  Fixed weight:
    method: limsi
    threshold: tune
    adaptation: {threshold: &thresholds {tune: [0.3, 0.45, 0.7, 1.0, 1.5]}, weight: {tune: [0.03, 0.1, 0.3]}, steps: none}
  Fixed weight, limited:
    method: limsi
    threshold: tune
    adaptation: {threshold: *thresholds, weight: {tune: [0.03, 0.1, 0.3]}, steps: {tune: [3, 10]}}
  Confidence:
    method: limsi
    threshold: tune
    adaptation: &confidence {threshold: *thresholds, weight: confidence, steps: none}
  Confidence, limited:
    method: limsi
    threshold: tune
    adaptation: {threshold: *thresholds, weight: confidence, steps: {tune: [3, 10]}}
  Expansion and confidence:
    method: limsi
    threshold: tune
    expansion: {fraction: tune, stories: 5}
    adaptation: *confidence
baseline: Baseline
measures: [min-cost, cost]
