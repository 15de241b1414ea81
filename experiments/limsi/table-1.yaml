task: tracking
corpus: [current-events, tdt2-counts, epimine, ecbplus, groundnews, uci-headlines, whodon]
conditions: {nt: 4, transcripts: asr, boundaries: [reference, automatic]}
systems: {Test stream: limsi}
measures: [share-newswire, share-translated-newswire, share-broadcast, share-translated-broadcast]
exhibit:
  title: "LIMSI, Table 1: test stories by source"
  published:
    note: Shares in the TDT3 development data. The open sets have no translations, and their broadcasts are simulated.
    header: [boundaries, newswire, translated newswire, broadcast, translated broadcast]
    rows:
      - [reference, 0.312, 0.194, 0.408, 0.086]
      - [automatic, 0.241, 0.150, 0.506, 0.102]
  claims:
    - says: Automatic boundaries raise the share of broadcast stories
      measure: share-broadcast
      system: Test stream
      where: {boundaries: automatic}
      against: {boundaries: reference}
      expect: higher
      published: 1.24
