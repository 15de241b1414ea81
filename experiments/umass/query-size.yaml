task: tracking
corpus: [current-events, tdt2-counts, epimine, ecbplus, groundnews, uci-headlines, whodon]
conditions: {nt: 4, query_size: [10, 20, 50, 100, 200, 600, 10000]}
systems:
  Static: {method: inquery-static, theta: tune}
objective: story-tdt2-min-cost
measures: [story-tdt2-min-cost, min-cost, threshold-bias]
exhibit:
  title: "UMass, section 3.1: query size"
  published:
    note: Fifty terms did better than 10, 20, 100, 200, 600 and 10,000. The paper gives no figures.
  claims:
    - says: Fifty terms beat ten
      measure: story-tdt2-min-cost
      system: Static
      where: {query_size: 50}
      against: {query_size: 10}
      expect: lower
    - says: Fifty terms beat six hundred
      measure: story-tdt2-min-cost
      system: Static
      where: {query_size: 50}
      against: {query_size: 600}
      expect: lower
