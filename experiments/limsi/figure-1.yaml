task: tracking
corpus: [current-events, epimine, ecbplus, groundnews, uci-headlines, whodon]
conditions: {nt: 1}
systems:
  Baseline: {method: limsi, stopping: false, stemming: false, threshold: tune}
  Stopping: {method: limsi, stemming: false, threshold: tune}
  Stopping and stemming: {method: limsi, threshold: tune}
baseline: Baseline
measures: [min-cost]
exhibit:
  title: "LIMSI, Figure 1: DET curves with stopping and stemming"
  figure: det
  published:
    note: The curves with and without stopping almost coincide, and stemming lowers the whole curve. Their minima are in Table 2.
