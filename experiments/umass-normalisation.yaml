description: The score normalisations that UMass compares, with theta from the histogram method.
task: tracking
corpus: [current-events, tdt2-counts, epimine]
conditions: {off_topic: [0, 2, 1000]}
systems:
  Threshold: &static {method: inquery-static, theta: {tune: , by: histogram}}
  Off-topic: {<<: *static, normalisation: off-topic}
  On-topic: {<<: *static, normalisation: on-topic}
  Raw belief: {<<: *static, normalisation: none}
baseline: Threshold
measures: [min-cost]
