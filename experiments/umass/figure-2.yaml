task: detection
corpus: [current-events, tdt2-counts, epimine, ecbplus, groundnews, uci-headlines, whodon, vnmds]
conditions: {transcripts: manual, medium: [all, broadcast, newswire]}
systems:
  Average link: {method: average-link, theta: &theta {tune: [0.05, 0.07, 0.1, 0.13, 0.16, 0.22, 0.3, 0.4]}}
  Single link: {method: single-link, theta: *theta}
  Single link with time: {method: single-link, theta: *theta, beta: {tune: [0.00003, 0.0003, 0.001]}}
  Average link, as published: {method: average-link, theta: 0.1}
  Single link, as published: {method: single-link, theta: 0.3}
baseline: Single link
objective: story-tdt2-cost
measures: [story-tdt2-cost, clusters]
exhibit:
  title: "UMass, Figure 2: detection cost by source, on captions"
  figure: bars
  licensed:
    systems.Average link.min_length: 50
    systems.Single link.min_length: 50
    systems.Single link with time.min_length: 50
    systems.Average link, as published.min_length: 50
    systems.Single link, as published.min_length: 50
  published:
    note: Our copy of the paper lost the chart. Its text puts single link with time and average link equally low.
  claims:
    - says: Time helps single link
      measure: story-tdt2-cost
      system: Single link with time
      where: {medium: all}
      against: {system: Single link}
      expect: lower
    - says: On clean text, average link is as good as single link with time
      measure: story-tdt2-cost
      system: Average link
      where: {medium: all}
      against: {system: Single link with time}
      expect: similar
    - says: Each tuned, single link makes several times as many clusters as average link
      measure: clusters
      system: Single link
      where: {medium: all}
      against: {system: Average link}
      expect: higher
      published: 6.72
    - says: At the published thresholds, single link makes several times as many clusters
      measure: clusters
      system: Single link, as published
      where: {medium: all}
      against: {system: "Average link, as published"}
      expect: higher
      published: 6.72
