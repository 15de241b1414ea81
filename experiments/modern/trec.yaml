description: A TREC run of the best 50 stories by BM25, whose statistics are those of the whole set, beside two trackers.
task: {name: tracking, nt: 1}
corpus: epimine
systems:
  BM25: {output: bm25.run, threshold: tune}
  LIMSI: {method: limsi, threshold: tune}
  Cosine: {method: cosine, threshold: tune}
baseline: BM25
objective: f1
measures: [map, f1, min-cost]
