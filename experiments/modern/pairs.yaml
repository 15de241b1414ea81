description: Link detection in seven languages. The last system needs the sentence-transformers extra.
task: link
corpus: semeval22-pairs
systems:
  LIMSI: {method: limsi, threshold: tune}
  Cosine: {method: cosine, threshold: tune}
  Contrast: {method: contrast, threshold: tune}
  Contrast with an encoder:
    method: contrast
    encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    encoder_weight: {tune: [0.25, 0.5, 0.75, 0.9]}
    threshold: tune
objective: f1
measures: [f1, min-cost]
