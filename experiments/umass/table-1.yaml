task: tracking
corpus: [current-events, tdt2-counts, epimine, ecbplus, groundnews, uci-headlines, whodon]
conditions: {nt: [1, 2, 4, 8, 16]}
systems:
  Static: {method: inquery-static, theta: {tune: , by: histogram}}
objective: tdt2-cost
measures: [theta, threshold-bias, separated]
exhibit:
  title: "UMass, Table 1: theta by Nt, with the bias and separation behind it"
  published:
    note: Theta from the histogram method on 91 topics. Separation is from section 3.3.
    header: [Nt, theta, separated]
    rows: [[1, 0.2, ~], [2, 0.3, ~], [4, 0.4, 0.95], [8, 0.6, ~], [16, 0.8, 0.10]]
  claims:
    - says: The best theta rises with Nt
      measure: theta
      system: Static
      where: {nt: 16}
      against: {nt: 1}
      expect: higher
      published: 4
    - says: The optimised threshold's bias falls with more training stories
      measure: threshold-bias
      system: Static
      where: {nt: 4}
      against: {nt: 1}
      expect: lower
    - says: Far fewer queries separate their training stories at Nt 16 than at Nt 4
      measure: separated
      system: Static
      where: {nt: 16}
      against: {nt: 4}
      expect: lower
      published: 0.11
