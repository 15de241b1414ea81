description: The same trials across languages, broken down by the language of the story.
task: {name: tracking, languages: other}
corpus: bsnlp
conditions: {story_language: [bg, cs, pl, ru, sl, uk]}
systems: {Cosine: cosine, Contrast: contrast, Evidence: evidence}
measures: [min-cost]
