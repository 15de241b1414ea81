"""Where LIMSI's adaptation gains: its minimum cost at Nt 1 over that of the static tracker, on parts of each test set.

Adaptation is tuned on each set's dev split. Run `python benchmarks/adaptation.py`, which prints a Markdown table.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import tdtlab
from tdtlab.arrays import Bools, Floats, offsets
from tdtlab.results.entries import Entry
from tdtlab.scoring.cost import Costs

OWN, NEWSWIRE, NONE = "own", "reuters21578", "none"
BACKGROUNDS = {
    "tdt2-counts": [OWN, NONE],
    "current-events": [OWN, NONE],
    "epimine": [OWN, NONE],
    "ecbplus": [NEWSWIRE, NONE],
    "groundnews": [NEWSWIRE, NONE],
    "whodon": [NEWSWIRE, NONE],
    "uci-headlines": [NONE],
}
REAL_DATES = {"current-events", "whodon"}
"""The sets whose topics last for months of real time."""
LATE_DAYS = 30
ADAPTATION = {
    "threshold": {"tune": [0.3, 0.45, 0.7, 1.0, 1.5]},
    "weight": {"tune": [0.03, 0.1, 0.3]},
    "steps": {"tune": [3, "none"]},
}
SYSTEMS = {"static": "limsi", "adaptive": {"method": "limsi", "adaptation": ADAPTATION}}


def min_cost(trials: tdtlab.Trials, kept: Bools) -> float:
    sizes = [kept[trials.of(topic)].sum() for topic in range(len(trials.topics))]
    part = replace(trials, indptr=offsets(sizes), **{name: each[kept] for name, each in trials.by_trial.items()})
    curve = part.curve("topic")
    return float(Costs().of(curve.p_miss, curve.p_fa).min())


def trials_of(entry: Entry) -> tdtlab.Trials:
    assert isinstance(entry.outcome, tdtlab.Trials)
    return entry.outcome


def for_each_trial(trials: tdtlab.Trials, by_topic: np.ndarray) -> Floats:
    return np.repeat(by_topic, np.diff(trials.indptr))


def share_on_topic(adaptive: Entry) -> Floats:
    """For each topic, the share of the stories that it learned from which were targets. NaN if it learned from none."""
    trials, settings = trials_of(adaptive), adaptive.parameters["adaptation"]
    shares = []
    for topic in range(len(trials.topics)):
        _, targets, _, scores = trials.columns(topic)
        learned = targets[scores > settings["threshold"]][: settings["steps"]]
        shares.append(learned.mean() if len(learned) else np.nan)
    return np.array(shares)


def parts(adaptive: Entry, corpus: str) -> Iterator[Bools | None]:
    """The trials of each column."""
    trials = trials_of(adaptive)
    sizes, shares = trials.errors().targets, for_each_trial(trials, share_on_topic(adaptive))
    rare = for_each_trial(trials, sizes) <= np.median(sizes)
    yield from (np.ones_like(rare), rare, ~rare)
    if corpus in REAL_DATES:
        days = np.asarray(adaptive.stream.days)[trials.stories]
        late = days - for_each_trial(trials, days[trials.indptr[:-1]]) > LATE_DAYS
        yield from (~trials.targets | ~late, ~trials.targets | late)
    else:
        yield from (None, None)
    yield from (shares >= 0.5, shares < 0.5)


def cell(static: tdtlab.Trials, adaptive: tdtlab.Trials, kept: Bools | None) -> str:
    if kept is None:
        return ""
    topics = sum((kept & static.targets)[static.of(topic)].any() for topic in range(len(static.topics)))
    before = min_cost(static, kept) if topics else 0
    return f"{min_cost(adaptive, kept) / before:.2f} ({topics})" if before else "n/a"


def main() -> None:
    header = ["Set", "Background", "All", "Rare", "Frequent", "Early", "Late", "Learned well", "Learned badly"]
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for corpus, backgrounds in BACKGROUNDS.items():
        for background in backgrounds:
            experiment = {"task": "tracking", "corpus": corpus, "conditions": {"nt": 1}, "systems": SYSTEMS}
            results = tdtlab.run(experiment | ({} if background == OWN else {"background": background}))
            static, adaptive = results.entry("static"), results.entry("adaptive")
            cells = [cell(trials_of(static), trials_of(adaptive), kept) for kept in parts(adaptive, corpus)]
            print("| " + " | ".join([f"`{corpus}`", background, *cells]) + " |", flush=True)


if __name__ == "__main__":
    main()
