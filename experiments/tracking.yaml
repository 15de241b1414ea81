description: The two papers' core trackers beside a cosine baseline, with each decision threshold chosen on dev.
task: tracking
corpus: [current-events, tdt2-counts, epimine]
conditions: {nt: [1, 2, 4]}
systems:
  LIMSI: {method: limsi, threshold: tune}
  UMass: {method: inquery-static, threshold: tune}
  Cosine: {method: cosine, threshold: tune}
baseline: LIMSI
measures: [min-cost, cost, precision]
