description: First-story detection with each of UMass's detectors, tuned on dev.
task: first-story
corpus: [current-events, tdt2-counts, epimine]
systems:
  Single link: {method: single-link, theta: tune}
  Average link: {method: average-link, theta: tune}
  Complete link: {method: complete-link, theta: tune}
  Centroid: {method: centroid, theta: tune}
baseline: Single link
