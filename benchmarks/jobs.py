"""The pieces of work that `run.py` times, each in a process of its own.

    python benchmarks/jobs.py NAME '{"argument": ...}'

A timed job first runs on a few other stories, so that modules and compiled code are loaded, and nothing else is.
"""

import csv
import json
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from generate import generate

import tdtlab
from tdtlab.corpus.model import Story
from tdtlab.corpus.spec import Layout
from tdtlab.news.batch import Batch
from tdtlab.text.analyser import Analyser

TOPICS = 100
Figures = dict[str, Any]


def timed(work: Callable[[str], object], path: str, warm_up: str) -> Figures:
    work(warm_up)
    began = time.perf_counter()
    result = work(path)
    seconds = time.perf_counter() - began
    del result
    return {"seconds": seconds}


def seeds_of(path: str) -> str:
    return f"{path}.seeds.csv"


def prepare(path: str, source: str | None = None, **generated: int) -> Figures:
    """Write a stream as JSON Lines, which the baseline reads too, and its first stories as seeds."""
    if source is None:
        generate(Path(path), **generated)
    else:
        Path(path).write_text("".join(json.dumps(_record(story)) + "\n" for story in _stories(source)), "utf-8")
    return write_seeds(path, seeds_of(path), TOPICS)


def write_seeds(path: str, seeds: str, topics: int) -> Figures:
    with Path(path).open(encoding="utf-8") as lines, Path(seeds).open("w", encoding="utf-8") as file:
        rows = [(f"topic {number}", json.loads(line)["id"]) for number, line in enumerate(islice(lines, topics))]
        csv.writer(file, lineterminator="\n").writerows([("topic", "id"), *rows])
    return {}


def _stories(source: str) -> list[Story]:
    corpus = tdtlab.load_corpus(source)
    if corpus.counts is not None:
        sys.exit(f"{source} has only term counts, and the benchmarks start from text")
    return list(corpus.stories)


def _record(story: Story) -> dict[str, str]:
    fields = {"id": story.id, "title": story.title, "time": story.time.isoformat() if story.time else ""}
    return {name: value for name, value in fields.items() if value} | {"text": story.text}


def convert(path: str, suffix: str) -> Figures:
    import pandas

    frame, target = pandas.DataFrame(map(_record, _stories(path))), f"{path}.{suffix}"
    if suffix == "sgml":
        safe = frame.text.str.replace("&", "&amp;").str.replace("<", "&lt;")
        documents = "<DOC>\n<DOCNO>" + frame.id + "</DOCNO>\n<TEXT>\n" + safe + "\n</TEXT>\n</DOC>\n"
        Path(target).write_text("".join(documents), "utf-8")
    elif suffix.startswith("json"):
        frame.to_json(target, orient="records", lines=suffix != "json")
    elif suffix == "xlsx":  # a cell holds no control characters, and at most this many others
        frame.replace(r"[\x00-\x1f]", " ", regex=True).map(lambda cell: cell[:32_767]).to_excel(target, index=False)
    else:
        getattr(frame, f"to_{suffix}")(target, index=False)
    return {}


def read(path: str, warm_up: str) -> Figures:
    return timed(tdtlab.load_corpus, path, warm_up)


def analyse(path: str, warm_up: str) -> Figures:
    def work(path: str) -> object:
        analyser = Analyser()
        return [analyser.bags(piece) for piece in Batch(path, Layout()).pieces()]

    return timed(work, path, warm_up)


def track(path: str, warm_up: str, method: str, settings: list[str]) -> Figures:
    return timed(lambda path: tdtlab.track(path, seeds_of(path), method=method, set=settings), path, warm_up)


def detect(path: str, warm_up: str, method: str, settings: list[str]) -> Figures:
    return timed(lambda path: tdtlab.detect(path, method=method, set=settings), path, warm_up)


def textclust(path: str, warm_up: str, stories: int) -> Figures:
    """It is too slow for a whole stream, so it gets the first stories, and its time is scaled up."""
    import textclust as _  # noqa: F401

    everything = _stories(path)
    first = {path: everything[:stories], warm_up: _stories(warm_up)}
    figures = timed(lambda path: tdtlab.detect(first[path], method="textclust", set=["radius=0.8"]), path, warm_up)
    return {"seconds": figures["seconds"] * len(everything) / len(first[path])}


def experiment(path: str, warm_up: str, keys: dict[str, Any], report: bool = False) -> Figures:
    def work(path: str) -> object:
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder, "run") if report else None
            results = tdtlab.run(keys | {"corpus": path}, jobs=1, cache=False, out=out)
        if results.failures:
            sys.exit(str(results.failures))
        return results

    return timed(work, path, warm_up)


def write_trials(path: str, trials: int) -> Figures:
    random = np.random.default_rng(0)
    truth = random.random(trials) < 0.02
    scores = random.normal(2 * truth, 1)
    with Path(path).open("w", encoding="utf-8") as file:
        file.write("topic\tstory\ttruth\tdecision\tscore\n")
        for row, (target, value) in enumerate(zip(truth.tolist(), scores.tolist(), strict=True)):
            file.write(f"t{row % TOPICS}\ts{row // TOPICS}\t{target:d}\t{value > 1:d}\t{value:.6f}\n")
    return {}


def score(path: str, warm_up: str) -> Figures:
    return timed(tdtlab.score, path, warm_up)


def live(path: str, task: str, method: str, settings: list[str], timed_stories: int) -> Figures:
    """All but the last stories go into a state as one batch. Those then arrive one by one, and each is stored."""
    stories, arrived = _stories(path), []

    def arriving() -> Any:
        for story in stories[-timed_stories:]:
            arrived.append(time.perf_counter())
            yield _record(story)

    with tempfile.TemporaryDirectory() as folder:
        state = Path(folder, "state")
        seeds = {"seeds": {f"topic {row}": [stories[row].id] for row in range(10)}} if task == "track" else {}
        getattr(tdtlab, task)(stories[:-timed_stories], method=method, set=settings, state=state, **seeds)
        for _ in getattr(tdtlab, f"{task}_live")(arriving(), state=state):
            pass
    median, slow = np.percentile(np.diff(arrived), [50, 99])
    return {"median": median, "slow": slow}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](**json.loads(sys.argv[2]))))
