description: The histogram method's theta, and the bias and separation behind it, by Nt and query size.
task: tracking
corpus: [current-events, tdt2-counts, epimine]
conditions:
  query_size: [10, 20, 50, 100, 200, 600, 10000]
  nt: [1, 2, 4, 8, 16]
systems:
  Static: {method: inquery-static, theta: {tune: , by: histogram}}
objective: tdt2-cost
measures: [theta, threshold-bias, separated, tdt2-cost]
