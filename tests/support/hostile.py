"""An experiment whose names and stories try to be markup."""

import tdtlab

from helpers import demo_records, write_jsonl

HTML = '</script><img src=x onerror="document.title=1"><b>x</b>'
LATEX = r"\input{missing} $x^$ 50% & #_~"
FORMULA = "=HYPERLINK(1)|[a](b)\x1b[31m"


def hostile(task="tracking", **more):
    records = demo_records()
    for record in records:
        record |= {"title": f"{HTML} {record['title']}", "source": record["source"] + HTML, "id": HTML + record["id"]}
        record["topics"] = [f"@{topic}{HTML}" for topic in record["topics"]]
    methods = ["limsi", "cosine", {"method": "inquery-static", "theta": "tune"}]
    if task != "tracking":
        methods = ["single-link", "centroid", {"method": "average-link", "theta": "tune"}]
    systems = dict(zip([HTML, LATEX, FORMULA], methods, strict=True))
    experiment = {
        "task": task,
        "corpus": write_jsonl("c.jsonl", records),
        "systems": systems,
        "baseline": [HTML, LATEX],
    }
    return tdtlab.run(experiment | {"splits": {"dev": {}, "test": {}}}, **more)
