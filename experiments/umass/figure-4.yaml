task: tracking
corpus: [current-events, tdt2-counts, epimine, ecbplus, groundnews, uci-headlines, whodon]
conditions: {nt: [1, 2, 4]}
systems:
  Static: {method: inquery-static, theta: tune}
  Adaptive: {method: inquery-adaptive, agglomeration_theta: 0.85, keeps_sigma: false, theta: {tune: {from: 0.05, to: 0.85, step: 0.1}}}
baseline: Static
objective: story-tdt2-cost
measures: [story-tdt2-cost, story-tdt2-min-cost]
exhibit:
  title: "UMass, Figure 4: DET curves of static and adaptive tracking"
  figure: det
  licensed: {conditions.transcripts: asr}
  published:
    note: On recognised speech and newswire. At Nt 4 the adaptive curve is lower under 20% misses; at Nt 1 and 2 the static one is lower.
