description: The news is invented. It shows how tdtlab works, and says nothing of how good the methods are.
task: tracking
corpus: invented-news.jsonl
conditions: {nt: [1, 2, 4]}
systems:
  LIMSI: limsi
  UMass: inquery-static
  Cosine: cosine
measures: [min-cost, cost]
