description: Multiword features, on the sets that have word positions.
task: tracking
corpus: [current-events, epimine]
conditions: {nt: [1, 4]}
systems:
  Static: &static {method: inquery-static, theta: tune, threshold: tune}
  Multiword: {<<: *static, multiword: {windows: [5, 20, 50, 100], features: tune}}
baseline: Static
measures: [min-cost, cost]
