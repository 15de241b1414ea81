task: detection
corpus: [current-events, epimine, ecbplus, groundnews, uci-headlines, whodon, vnmds]
conditions: {transcripts: asr, medium: [all, broadcast, newswire]}
systems:
  Average link: {method: average-link, theta: &theta {tune: [0.05, 0.07, 0.1, 0.13, 0.16, 0.22, 0.3, 0.4]}}
  Single link: {method: single-link, theta: *theta}
  Single link with time: {method: single-link, theta: *theta, beta: {tune: [0.00003, 0.0003, 0.001]}}
baseline: Single link
objective: story-tdt2-cost
measures: [story-tdt2-cost, clusters]
exhibit:
  title: "UMass, Figure 1: detection cost by source, on recognised speech"
  figure: bars
  licensed:
    systems.Average link.min_length: 50
    systems.Single link.min_length: 50
    systems.Single link with time.min_length: 50
  published:
    note: Our copy of the paper lost the chart. Its text puts single link with time lowest, and gives the clusters of 22,445 stories.
    header: [system, theta, beta, clusters]
    rows: [[Average link, 0.1, 0, 1221], [Single link, 0.3, 0, 8206], [Single link with time, 0.22, 0.001, 7515]]
  claims:
    - says: Time helps single link on recognised speech
      measure: story-tdt2-cost
      system: Single link with time
      where: {medium: all}
      against: {system: Single link}
      expect: lower
