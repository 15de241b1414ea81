description: Nearest event less one ingredient at a time, with only theta tuned.
task: detection
corpus: [current-events, tdt2-counts, epimine]
systems:
  Nearest event: &ours {method: nearest-event, theta: {tune: [0.05, 0.08, 0.11, 0.15, 0.19, 0.24, 0.3]}}
  No ordinariness: {<<: *ours, ordinariness: 0}
  No recency: {<<: *ours, recency: 0}
  No popularity: {<<: *ours, popularity: 0}
  No strangers: {<<: *ours, strangers: 0}
  No names: {<<: *ours, name_weight: 0, strangers: 0}
  No burstiness: {<<: *ours, burstiness: 0}
baseline: Nearest event
measures: [cost, bcubed-f1]
