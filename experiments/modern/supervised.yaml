description: TDT2004's supervised adaptive tracking beside plain tracking, with each threshold tuned for utility on dev.
task: supervised-tracking
corpus: [current-events, epimine]
conditions: {nt: 1, feedback: [false, true]}
systems:
  LIMSI: {method: limsi, threshold: {tune: [0.2, 0.4, 0.6, 0.9, 1.3, 1.8]}}
  UMass: {method: inquery-static, theta: {tune: [none, 0.2, 0.3, 0.4, 0.6, 0.9]}}
  Rocchio: {method: rocchio, threshold: {tune: [0.07, 0.1, 0.14, 0.2, 0.28, 0.4]}}
  Evidence: {method: evidence, threshold: {tune: [0.05, 0.1, 0.2, 0.3, 0.5, 0.7]}}
baseline: LIMSI
measures: [utility, cost]
