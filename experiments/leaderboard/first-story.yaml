description: Every system is tuned on dev. The yardstick is the UMass detector that did best there.
task: first-story
corpus: [current-events, epimine]
systems:
  Yardstick: {best_of: [Single link, Average link, Centroid, Single link with time, Average link with time, Centroid with time]}
  Single link: &umass
    method: single-link
    statistics: tune
    theta: {tune: [0.05, 0.07, 0.1, 0.13, 0.16, 0.2, 0.25, 0.3, 0.35]}
  Average link: {<<: *umass, method: average-link}
  Centroid: {<<: *umass, method: centroid}
  Single link with time: &timed {<<: *umass, beta: {tune: [0.00003, 0.0003, 0.001]}}
  Average link with time: {<<: *timed, method: average-link}
  Centroid with time: {<<: *timed, method: centroid}
  Clock only: {method: periods, size: tune}
  Nearest neighbour: {method: nearest-neighbour, theta: tune}
  Nearest event, defaults: nearest-event
  Nearest event: &ours
    method: nearest-event
    theta: {tune: [0.08, 0.11, 0.15, 0.19, 0.24, 0.3]}
    popularity: {tune: [0.015, 0.032]}
    strangers: {tune: [0, 0.38]}
    recency_days: {tune: [5, 30]}
  Nearest event with encoder: {<<: *ours, encoder: true}
baseline: Yardstick
measures: [min-cost]
