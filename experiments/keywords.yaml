description: Tracking from each topic's name, with no example story and nothing tuned, beside a literal search.
task: {name: tracking, keywords: true}
corpus: current-events
systems:
  Literal: literal
  Evidence: evidence
  Contrast: contrast
  Cosine: cosine
  LIMSI: limsi
baseline: Literal
measures: [f1, best-f1, precision, min-cost]
