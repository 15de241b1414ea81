task: tracking
corpus: [current-events, tdt2-counts, epimine, ecbplus, groundnews, uci-headlines, whodon]
conditions: {nt: 1}
systems:
  Baseline: {method: limsi, threshold: tune}
  Fixed weight:
    method: limsi
    threshold: tune
    adaptation: {threshold: {tune: [0.3, 0.45, 0.7, 1.0, 1.5]}, weight: {tune: [0.03, 0.1, 0.3]}, steps: none}
measures: [min-cost]
exhibit:
  title: "LIMSI, Figure 3: score distributions with and without adaptation"
  figure: distributions
  published:
    note: Adaptation moves both distributions slightly up, and further apart.
