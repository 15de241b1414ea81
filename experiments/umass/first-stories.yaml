task: first-story
corpus: [current-events, epimine, ecbplus, groundnews, uci-headlines, whodon, vnmds]
systems:
  Average link: {method: average-link, theta: &theta {tune: [0.05, 0.07, 0.1, 0.13, 0.16, 0.22, 0.3, 0.4]}}
  Single link: {method: single-link, theta: *theta}
  Single link with time: {method: single-link, theta: *theta, beta: {tune: [0.00003, 0.0003, 0.001]}}
baseline: Average link
measures: [recall-at-10, min-cost]
objective: recall-at-10
exhibit:
  title: "UMass, section 2.2: first stories"
  figure: det
  licensed:
    systems.Average link.min_length: 50
    systems.Single link.min_length: 50
    systems.Single link with time.min_length: 50
  published:
    note: Single link with time found 50% more first stories than average link at similar false-alarm rates. We compare at 10%.
  claims:
    - says: Single link with time finds 50% more first stories than average link
      measure: recall-at-10
      system: Single link with time
      against: {system: Average link}
      expect: higher
      published: 1.5
