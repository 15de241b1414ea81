description: One pass over each MStream set, with settings chosen on the other family (news for tweets, tweets for news).
task: detection
corpus: [mstream-news, mstream-news-t, mstream-tweets, mstream-tweets-t]
systems:
  Centroid: {method: centroid, theta: {tune: [0.02, 0.05, 0.1, 0.15, 0.2, 0.3]}, beta: {tune: [0, 0.000001, 0.00001]}, clock: stories}
  Clock only: {method: periods, size: tune}
  Nearest event, defaults: nearest-event
  Nearest event: &ours
    method: nearest-event
    theta: {tune: [0.08, 0.15, 0.22, 0.3]}
    popularity: {tune: [0.015, 0.032]}
    recency: {tune: [0.5, 1.4]}
  Nearest event with encoder: {<<: *ours, encoder: true, theta: {tune: [0.15, 0.22, 0.3, 0.4]}, encoder_weight: 0.5}
objective: nmi
measures: [nmi, bcubed-f1, clusters]
