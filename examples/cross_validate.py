import pandas as pd

import tdtlab

demo = tdtlab.load_corpus("demo").stories  # put your own two frames here
stories = pd.DataFrame({"docno": story.id, "date": story.time, "text": story.full_text} for story in demo)
qrels = pd.DataFrame({"qid": topic, "docno": story.id, "label": 1} for story in demo for topic in story.topics)

results = tdtlab.run(
    {
        "task": {"name": "tracking", "nt": 1},
        "corpus": "news",
        "corpora": {"news": {"path": stories, "judgements": qrels}},
        "splits": {"folds": 3},
        "systems": {
            "LIMSI": {"method": "limsi", "topic_weight": "tune", "threshold": "tune"},
            "Rocchio": {"method": "rocchio", "gamma": "tune", "threshold": "tune"},
        },
        "baseline": "LIMSI",
        "measures": ["cost", "f1", "map"],
    }
)
print(results)
results.write("table.tex", "det.pdf")
