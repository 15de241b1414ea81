task: tracking
corpus: [current-events, tdt2-counts, epimine, ecbplus, groundnews, uci-headlines, whodon]
conditions:
  - {nt: 1, transcripts: manual, boundaries: reference}
  - {nt: 1, transcripts: asr, boundaries: [reference, automatic]}
  - {nt: 4, transcripts: manual, boundaries: reference}
  - {nt: 4, transcripts: asr, boundaries: [reference, automatic]}
systems:
  Baseline: {method: limsi, threshold: tune}
  Expansion:
    method: limsi
    threshold: tune
    expansion: {fraction: tune, stories: {tune: [5, 15]}}
  Fixed weight:
    method: limsi
    threshold: tune
    adaptation: {threshold: {tune: [0.3, 0.45, 0.7, 1.0, 1.5]}, weight: {tune: [0.03, 0.1, 0.3]}, steps: none}
  Confidence:
    method: limsi
    threshold: tune
    adaptation: {threshold: {tune: [0.3, 0.45, 0.7, 1.0, 1.5]}, weight: confidence, steps: none}
  Expansion and confidence:
    method: limsi
    threshold: tune
    expansion: {fraction: tune, stories: 5}
    adaptation: {threshold: {tune: [0.3, 0.45, 0.7, 1.0, 1.5]}, weight: confidence, steps: none}
baseline: Baseline
measures: [min-cost]
exhibit:
  title: "LIMSI, Table 3: expansion and adaptation"
  licensed:
    systems.Expansion.expansion.corpus: Newspapers
    systems.Expansion and confidence.expansion.corpus: Newspapers
  published:
    note: Minimum cost on the TDT3 development data, on which the systems were also tuned. The paper has no column for Nt 4 with manual transcripts.
    header: [system, "Nt 1, manual, reference", "Nt 1, ASR, reference", "Nt 1, ASR, automatic", "Nt 4, ASR, reference", "Nt 4, ASR, automatic"]
    rows:
      - [Baseline, 0.2102, 0.2317, 0.2271, 0.1288, 0.1368]
      - [Expansion, 0.1598, 0.1780, 0.1753, 0.1256, 0.1326]
      - [Fixed weight, 0.0996, 0.1089, 0.1353, 0.10948, 0.1143]
      - [Confidence, 0.0950, 0.1086, 0.1337, 0.0916, 0.1111]
      - [Expansion and confidence, 0.0947, 0.1046, 0.1281, 0.0946, 0.1136]
  claims:
    - says: Four training stories cost less than one
      measure: min-cost
      system: Baseline
      where: {nt: 4, transcripts: manual}
      against: {nt: 1}
      expect: lower
      published: 0.56
    - says: Expansion lowers the cost by 23% at Nt 1
      measure: min-cost
      system: Expansion
      where: {nt: 1, transcripts: manual}
      against: {system: Baseline}
      expect: lower
      published: 0.76
    - says: Expansion does little at Nt 4
      measure: min-cost
      system: Expansion
      where: {nt: 4, transcripts: manual}
      against: {system: Baseline}
      expect: similar
      published: 0.98
    - says: Adaptation halves the cost at Nt 1
      measure: min-cost
      system: Confidence
      where: {nt: 1, transcripts: manual}
      against: {system: Baseline}
      expect: lower
      published: 0.45
    - says: A confidence weight beats a fixed one
      measure: min-cost
      system: Confidence
      where: {nt: 1, transcripts: manual}
      against: {system: Fixed weight}
      expect: lower
      published: 0.95
    - says: Expansion and adaptation together lower the cost by 55%
      measure: min-cost
      system: Expansion and confidence
      where: {nt: 1, transcripts: manual}
      against: {system: Baseline}
      expect: lower
      published: 0.45
    - says: Recognised speech costs a little more
      measure: min-cost
      system: Baseline
      where: {nt: 1, transcripts: asr, boundaries: reference}
      against: {transcripts: manual}
      expect: higher
      published: 1.1
    - says: Automatic boundaries hurt adaptation
      measure: min-cost
      system: Confidence
      where: {nt: 1, transcripts: asr, boundaries: automatic}
      against: {boundaries: reference}
      expect: higher
      published: 1.23
