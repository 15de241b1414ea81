description: UMass's three links, with each threshold chosen on dev.
task: detection
corpus: [current-events, tdt2-counts, epimine]
systems:
  Single link: {method: single-link, theta: tune}
  Average link: {method: average-link, theta: tune}
  Complete link: {method: complete-link, theta: tune}
baseline: Single link
