task: tracking
corpus: [current-events, epimine, ecbplus, groundnews, uci-headlines, whodon]
conditions:
  - {nt: 1, transcripts: manual, boundaries: reference}
  - {nt: 4, transcripts: asr, boundaries: automatic}
systems:
  Baseline: {method: limsi, stopping: false, stemming: false, threshold: tune}
  Stopping: {method: limsi, stemming: false, threshold: tune}
  Stopping and stemming: {method: limsi, threshold: tune}
baseline: Baseline
measures: [min-cost]
exhibit:
  title: "LIMSI, Table 2: stopping and stemming"
  published:
    note: Minimum cost on the TDT3 development data.
    header: [system, "Nt 1, manual, reference", "Nt 4, ASR, automatic"]
    rows:
      - [Baseline, 0.2442, 0.1728]
      - [Stopping, 0.2440, 0.1678]
      - [Stopping and stemming, 0.2102, 0.1368]
  claims:
    - says: Stopping alone changes little
      measure: min-cost
      system: Stopping
      where: {nt: 1}
      against: {system: Baseline}
      expect: similar
      published: 1.0
    - says: Stemming lowers the cost by about 15%
      measure: min-cost
      system: Stopping and stemming
      where: {nt: 1}
      against: {system: Stopping}
      expect: lower
      published: 0.86
    - says: Stemming also helps on recognised speech
      measure: min-cost
      system: Stopping and stemming
      where: {nt: 4}
      against: {system: Stopping}
      expect: lower
      published: 0.82
