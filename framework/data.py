"""The functions behind `tdtlab data`: listing, fetching and checking corpora."""

import os
from collections import Counter
from pathlib import Path
from statistics import median
from typing import Any

from tdtlab.corpus.datasets.base import MissingExtra
from tdtlab.corpus.ldc.published import published_sizes
from tdtlab.corpus.loading import load_corpus
from tdtlab.errors import InputError
from tdtlab.messages import counted, say, warn
from tdtlab.registry import DATASETS
from tdtlab.report.table import Cell, Table


def list() -> Table:
    """The named data sets, with their credit, terms and limits.

    >>> "current-events" in str(tdtlab.data.list())
    True
    """
    sections = []
    for name in DATASETS.names():
        dataset = DATASETS[name]
        status = "(here)" if not dataset.copy or dataset.copy.present else "(not fetched)"
        about = {key: getattr(dataset, key) for key in ("level", "family", "credit", "terms", "limits")}
        sections.append(
            [
                [Cell(name), Cell("content"), Cell(dataset.summary)],
                [Cell(status), Cell("splits"), Cell(", ".join(dataset.splits))],
                *([Cell(""), Cell(key), Cell(text)] for key, text in about.items() if text),
            ]
        )
    return Table("", ["data set", "", "about"], sections, text_columns=3)


def get(*names: str, source: str | os.PathLike[str] | None = None) -> None:
    """Fetch data sets, with the others that their splits use, or take them from a local file or folder.

    Args:
        *names: Data sets, or "all". With "all", a set whose extra is not installed is fetched but not read.
        source: A file or folder that holds them, to use in place of a download.

    >>> _ = tdtlab.register("tiny")(tdtlab.Dataset(name="tiny", summary="A headline", convert=lambda _: ["Strike"]))
    >>> tdtlab.data.get("tiny")
    """
    local_copy = None if source is None else Path(source).expanduser()
    wanted = [DATASETS[name] for name in (DATASETS.names() if "all" in names else names)]
    companions = [DATASETS[name] for dataset in wanted for name in dataset.companions if name not in names]
    for dataset in wanted:
        if dataset.copy and (local_copy or not dataset.copy.intact):
            dataset.copy.get(local_copy)
        try:
            say(f"{dataset.name}: {len(dataset.load()):,} stories, verified")
        except MissingExtra as error:
            if dataset.name in names:
                raise
            warn(f"{dataset.name}: verified, but not read; {error}")
    for dataset in companions:
        if dataset.copy and not dataset.copy.intact:
            try:
                dataset.copy.get(local_copy.parent if local_copy and local_copy.is_file() else local_copy)
            except InputError:
                if local_copy is None:
                    raise
                say(f"{dataset.name} is also used by the splits, but is not there. It will be fetched when needed.")
            else:
                say(f"{dataset.name}: verified; the splits use it")


def check(name_or_path: Any, *, most: int = 30, **options: Any) -> Table:
    """A corpus's stories counted by source, period and topic, to see that it was read rightly.

    Args:
        name_or_path: Anything that `load_corpus` takes.
        most: How many sources, periods and topics to list.
        **options: Those of `load_corpus`.

    >>> tdtlab.data.check("demo").title[:42]
    'invented-news.jsonl: 62 stories, 7 topics,'
    """
    corpus = load_corpus(name_or_path, **options)
    times = [story.time for story in corpus.stories if story.time]
    by_year = bool(times) and (times[-1] - times[0]).days > 30 * most
    counts = {
        "source": Counter(story.source for story in corpus.stories if story.source).most_common(),
        "medium": Counter(story.medium for story in corpus.stories if story.medium).most_common(),
        "period": sorted(Counter(f"{time:%Y}" if by_year else f"{time:%Y-%m}" for time in times).items()),
        "topic": Counter(topic for story in corpus.stories for topic in story.topics).most_common(),
    }
    if corpus.counts is None:
        lengths = [len(story.full_text.split()) for story in corpus.stories]
    else:
        lengths = corpus.counts.sum(axis=1).tolist()
    labelled = sum(bool(story.topics) for story in corpus.stories)
    sections = [
        [[Cell(kind), Cell(name), Cell(f"{count:,}")] for name, count in pairs[:most]]
        for kind, pairs in counts.items()
        if pairs
    ]
    totals = {"all": len(corpus), "labelled": labelled, "empty": lengths.count(0)}
    if corpus.nist_rules:
        totals |= {
            "not news": len(corpus) - int(corpus.news.sum()),
            "brief on a topic": sum(bool(story.brief) for story in corpus.stories),
        }
    sections.insert(0, [[Cell("stories"), Cell(name), Cell(f"{count:,}")] for name, count in totals.items()])
    period = f"{times[0]:%Y-%m-%d %H:%M} to {times[-1]:%Y-%m-%d %H:%M} UTC" if times else "no times"
    title = f"{corpus.name}: {counted(len(corpus), 'story', 'stories')}, {counted(len(corpus.topic_rows), 'topic')}, "
    title += f"median {median(lengths):g} words, {period}"
    legend = [
        f"Only the first {most} of {len(pairs):,} {kind}s are shown."
        for kind, pairs in counts.items()
        if len(pairs) > most
    ]
    if corpus.nist_rules:
        legend += published_sizes(corpus)
    if corpus.caveat:
        legend.append(f"Note: {corpus.caveat}.")
    return Table(title, ["by", "name", "stories"], sections, text_columns=2, legend=legend)
