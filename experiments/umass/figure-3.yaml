task: tracking
corpus: [current-events, tdt2-counts, epimine, ecbplus, groundnews, uci-headlines, whodon]
conditions: {nt: [1, 2, 4, 8, 16]}
systems:
  Static: {method: inquery-static, theta: {tune: , by: histogram}}
objective: tdt2-cost
measures: [theta]
exhibit:
  title: "UMass, Figure 3: each topic's best theta"
  figure: votes
  published:
    note: With 50 terms and Nt 1, 54 of 91 topics did best at 0.2. The histograms move right as Nt grows.
