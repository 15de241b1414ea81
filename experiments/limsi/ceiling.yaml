task: tracking
corpus: [current-events, tdt2-counts, epimine, ecbplus, groundnews, uci-headlines, whodon]
conditions: {nt: 1, feedback: [false, true]}
systems:
  LIMSI: {method: limsi, threshold: {tune: [0.2, 0.4, 0.8]}}
measures: [min-cost]
exhibit:
  title: "LIMSI, section 5: the most that adaptation could gain"
  published:
    note: >-
      Not in the paper. With feedback the tracker is told the label of each story that it accepts, and learns only from
      those on the topic. Unsupervised adaptation has to guess those labels.
  claims:
    - says: "The supervised ceiling: with true labels, adaptation halves the cost at Nt 1"
      measure: min-cost
      system: LIMSI
      where: {feedback: true}
      against: {feedback: false}
      expect: lower
      published: 0.45
