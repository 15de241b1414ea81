description: Our default detector against river's TextClust, both tuned on dev for BCubed F1.
task: detection
corpus: [current-events, tdt2-counts, epimine, mstream-news, mstream-news-t, mstream-tweets, mstream-tweets-t]
plugins: textclust.py
systems:
  TextClust: {method: textclust, radius: {tune: [0.7, 0.8, 0.87, 0.93]}, fading_factor: {tune: [0.0005, 0.003]}}
  Nearest event, defaults: nearest-event
  Nearest event: {method: nearest-event, theta: tune}
baseline: TextClust
objective: bcubed-f1
measures: [bcubed-f1]
