task: tracking
corpus: [current-events, tdt2-counts, epimine, ecbplus, groundnews, uci-headlines, whodon]
conditions: {nt: 1}
systems:
  Baseline: {method: limsi, threshold: tune}
  Fixed weight:
    method: limsi
    threshold: tune
    adaptation: {threshold: {tune: [0.3, 0.45, 0.7, 1.0, 1.5]}, weight: {tune: [0.03, 0.1, 0.3]}, steps: none}
  Confidence:
    method: limsi
    threshold: tune
    adaptation: {threshold: {tune: [0.3, 0.45, 0.7, 1.0, 1.5]}, weight: confidence, steps: none}
baseline: Baseline
measures: [min-cost]
exhibit:
  title: "LIMSI, Figure 4: DET curves with adaptation"
  figure: det
  published:
    note: Both weights lower the whole curve. The minimum falls from 0.2102 to 0.0996 with a fixed weight, and to 0.0950 with confidence.
