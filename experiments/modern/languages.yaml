description: From four stories in one Slavic language to the stories in the same language, and in the other five.
task: tracking
corpus: bsnlp
conditions: {languages: [same, other]}
systems:
  LIMSI: {method: limsi, topic_weight: tune, threshold: tune}
  Cosine: {method: cosine, threshold: tune}
  Contrast: {method: contrast, name_weight: {tune: [1, 2, 4, 8]}, threshold: tune}
  Evidence: {method: evidence, threshold: tune}
baseline: LIMSI
measures: [min-cost, cost]
