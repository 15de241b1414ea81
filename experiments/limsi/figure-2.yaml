task: tracking
corpus: [current-events, tdt2-counts, epimine, ecbplus, groundnews, uci-headlines, whodon]
conditions: {nt: 1}
systems:
  Baseline: {method: limsi, threshold: tune}
  Expansion:
    method: limsi
    threshold: tune
    expansion: {fraction: tune, stories: {tune: [5, 15]}}
baseline: Baseline
measures: [min-cost]
exhibit:
  title: "LIMSI, Figure 2: DET curves with expansion"
  figure: det
  licensed:
    systems.Expansion.expansion.corpus: Newspapers
  published:
    note: Expansion helps most between 2% and 20% false alarms, and not under 0.2%. The minimum falls from 0.2102 to 0.1598.
