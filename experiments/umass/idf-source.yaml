task: tracking
corpus: [current-events, tdt2-counts, epimine, ecbplus, groundnews, uci-headlines, whodon]
conditions: {nt: 4}
systems:
  Auxiliary corpus: &static {method: inquery-static, theta: tune}
  The stream so far: {<<: *static, statistics: incremental, background: none}
  The whole stream: {<<: *static, statistics: whole-file, background: none}
  No idf: {<<: *static, idf: false}
baseline: Auxiliary corpus
objective: story-tdt2-min-cost
measures: [story-tdt2-min-cost, min-cost]
exhibit:
  title: "UMass, section 3.1: the source of idf"
  published:
    note: TREC's volumes did better than the corpus being processed, but the source of idf, or having none, changed the cost little.
  claims:
    - says: An auxiliary corpus gives better idf than the whole stream
      measure: story-tdt2-min-cost
      system: Auxiliary corpus
      against: {system: The whole stream}
      expect: lower
    - says: Leaving out idf changes little
      measure: story-tdt2-min-cost
      system: No idf
      against: {system: Auxiliary corpus}
      expect: similar
