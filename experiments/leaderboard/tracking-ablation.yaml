description: Contrast less one ingredient at a time, with nothing tuned.
task: tracking
corpus: [current-events, tdt2-counts, epimine]
conditions: {nt: [1, 4]}
systems:
  Contrast: contrast
  No contrast: {method: contrast, negatives: 0}
  No ordinariness: {method: contrast, ordinariness: 0}
  No adaptation: {method: contrast, adaptation: 0}
  No neighbours: {method: contrast, neighbours: 0}
  No recency: {method: contrast, recency: 0}
  No names: {method: contrast, name_weight: 0}
  No burstiness: {method: contrast, burstiness: 0}
  Fixed statistics: {method: contrast, statistics: fixed}
baseline: Contrast
measures: [min-cost]
