task: detection
corpus: [current-events, epimine, ecbplus, groundnews, uci-headlines, whodon, vnmds]
systems:
  Fixed idf: &single {method: single-link, theta: {tune: [0.05, 0.07, 0.1, 0.13, 0.16, 0.22, 0.3, 0.4]}}
  Fixed idf with time: &timed {<<: *single, beta: {tune: [0.00003, 0.0003, 0.001]}}
  Dynamic idf: {<<: *single, statistics: incremental}
  Dynamic idf with time: {<<: *timed, statistics: incremental}
baseline: Fixed idf
objective: story-tdt2-cost
measures: [story-tdt2-cost, cost, beta]
exhibit:
  title: "UMass, section 2.2: whether dynamic idf acts like a time term"
  published:
    note: The paper observes that idf which falls as the stream goes on acts like a time term. It gives no figures.
  claims:
    - says: Dynamic idf lowers the cost of single link, as time does
      measure: story-tdt2-cost
      system: Dynamic idf
      against: {system: Fixed idf}
      expect: lower
    - says: With dynamic idf, a time term adds little
      measure: story-tdt2-cost
      system: Dynamic idf with time
      against: {system: Dynamic idf}
      expect: similar
