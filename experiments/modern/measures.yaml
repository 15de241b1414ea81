description: The clustering measures of recent papers, with each fold's threshold tuned on the other folds.
task: detection
corpus: vnmds
splits: {folds: 3}
systems:
  Single link: {method: single-link, theta: {tune: {from: 0.05, to: 0.8, step: 0.05}}}
  Nearest event: {method: nearest-event, theta: tune}
baseline: Single link
objective: bcubed-f1
measures: [bcubed-f1, ari, ami, v-measure, ceaf-e, muc, window-bcubed-f1, window-ami, window-ari, seconds]
