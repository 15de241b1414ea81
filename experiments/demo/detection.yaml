description: The news is invented. It shows how tdtlab works, and says nothing of how good the methods are.
task: detection
corpus: invented-news.jsonl
systems:
  Single link: {method: single-link, theta: 0.13}
  Average link: {method: average-link, theta: 0.07}
  Complete link: {method: complete-link, theta: 0.03}
