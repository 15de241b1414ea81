description: Five-fold cross-validation over topics, repeated on five draws of the training story.
task: tracking
corpus: [epimine, ecbplus]
background: none
splits: {folds: 5}
repeats: 5
conditions: {nt: 1}
systems:
  LIMSI: {method: limsi, topic_weight: tune, threshold: tune}
  UMass: {method: inquery-static, theta: tune}
  Rocchio: {method: rocchio, gamma: tune, threshold: tune}
baseline: LIMSI
objective: f1
measures: [f1, map, min-cost]
