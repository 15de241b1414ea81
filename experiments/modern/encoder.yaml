description: Across languages with a multilingual encoder. It needs the sentence-transformers extra.
task: tracking
corpus: bsnlp
conditions: {languages: [same, other]}
systems:
  Contrast: &encoded
    method: contrast
    encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    encoder_weight: {tune: [0.25, 0.5, 0.75, 0.9]}
    threshold: tune
  Evidence: {<<: *encoded, method: evidence}
measures: [min-cost, cost, encoder_weight]
