task: tracking
corpus: demo
plugins: overlap.py
conditions: {nt: [1, 4]}
systems:
  overlap: overlap
  limsi: limsi
  inquery-static: inquery-static
baseline: [limsi, inquery-static]
measures: [min-cost, cost]
