task: detection
corpus: [current-events, tdt2-counts, epimine, ecbplus, groundnews, uci-headlines, whodon, vnmds]
systems:
  Single link: &plain {method: single-link, theta: {tune: [0.05, 0.07, 0.1, 0.13, 0.16, 0.22, 0.3, 0.4]}}
  Single link with time: &timed {<<: *plain, beta: {tune: [0.00003, 0.0003, 0.001]}}
  Average link: {<<: *plain, method: average-link}
  Average link with time: {<<: *timed, method: average-link}
  Complete link: {<<: *plain, method: complete-link}
  Complete link with time: {<<: *timed, method: complete-link}
baseline: Single link
objective: story-tdt2-cost
measures: [story-tdt2-cost, cost, bcubed-f1, beta]
exhibit:
  title: "The experiment that UMass could not afford: every link with a tuned time term"
  published:
    note: The paper could not search beta for average link, and found complete link worse than average link.
  claims:
    - says: Complete link is worse than average link
      measure: story-tdt2-cost
      system: Complete link
      against: {system: Average link}
      expect: higher
    - says: Untested in the paper, time helps average link
      measure: story-tdt2-cost
      system: Average link with time
      against: {system: Average link}
      expect: lower
    - says: Untested in the paper, time helps complete link
      measure: story-tdt2-cost
      system: Complete link with time
      against: {system: Complete link}
      expect: lower
