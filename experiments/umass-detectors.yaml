description: UMass's detectors with and without the time term, and the centroids that the paper proposed.
task: detection
corpus: [current-events, tdt2-counts, epimine]
systems:
  Single link: {method: single-link, theta: &theta {tune: [0.03, 0.05, 0.07, 0.1, 0.13, 0.16, 0.2, 0.25, 0.3, 0.35]}}
  Single link, query size: {method: single-link, theta: *theta, query_size: {tune: [25, 100]}}
  Single link, no short stories: {method: single-link, theta: *theta, min_length: {tune: [10, 50]}}
  Single link with time:
    <<: &time {theta: *theta, clock: stories, beta: {tune: [0, 0.000001, 0.00001, 0.0001]}}
    method: single-link
  Average link: {method: average-link, theta: *theta}
  Average link with time: {<<: *time, method: average-link}
  Complete link: {method: complete-link, theta: *theta}
  Centroid: {method: centroid, theta: *theta}
  Centroid with time: {<<: *time, method: centroid}
baseline: Single link
measures: [cost, bcubed-f1, clusters]
