task: tracking
corpus: [current-events, tdt2-counts, epimine, ecbplus, groundnews, uci-headlines, whodon]
conditions: {nt: 1}
systems:
  Baseline: {method: limsi, threshold: tune}
  Fixed weight:
    method: limsi
    threshold: tune
    adaptation: {threshold: {tune: [0.3, 0.45, 0.7, 1.0, 1.5]}, weight: {tune: [0.03, 0.1, 0.3]}, steps: none}
  Fixed weight, limited:
    method: limsi
    threshold: tune
    adaptation: {threshold: {tune: [0.3, 0.45, 0.7, 1.0, 1.5]}, weight: {tune: [0.03, 0.1, 0.3]}, steps: {tune: [3, 10]}}
  Confidence:
    method: limsi
    threshold: tune
    adaptation: {threshold: {tune: [0.3, 0.45, 0.7, 1.0, 1.5]}, weight: confidence, steps: none}
  Confidence, limited:
    method: limsi
    threshold: tune
    adaptation: {threshold: {tune: [0.3, 0.45, 0.7, 1.0, 1.5]}, weight: confidence, steps: {tune: [3, 10]}}
baseline: Baseline
measures: [min-cost, adaptation.threshold, adaptation.steps]
exhibit:
  title: "LIMSI, section 5: limited against unlimited adaptation"
  published:
    note: The paper finds unlimited steps better under both weights, and gives neither figures nor its limit.
  claims:
    - says: With a fixed weight, unlimited adaptation beats limited
      measure: min-cost
      system: Fixed weight
      against: {system: "Fixed weight, limited"}
      expect: lower
    - says: With a confidence weight, unlimited adaptation beats limited
      measure: min-cost
      system: Confidence
      against: {system: "Confidence, limited"}
      expect: lower
