"""Writing the indexes, boundary tables and judgements that NIST's scorer needs, where a release lacks them.

They are made from the labels that the run was scored on, so they need no corpus and hold no text. So the scorer
checks the run's arithmetic, but not its reading of the corpus. Each SGML story is one token, numbered by its place in
its file. The folder has:

    tkn_bnd/ and the like          a boundary table for each source file; an unscored story is MISCELLANEOUS
    tables/topic_relevance.table   the scored topics; BRIEF marks a story that only other tracked topics score
    detection.ndx, first-story.ndx or each TOPIC.ndx    the source files to score, with no training stories
    first-story.key                each topic's target and non-targets
    indexes.list, outputs.list     for tracking, the names of the indexes and of the output files
    dtd/                           two placeholders, which the scorer requires and, with -s, does not read

If a detector's topics are not all numbers, they are numbered from 1 in the order of their names.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from tdtlab.arrays import Bools
from tdtlab.corpus.ldc.indexes import is_number, judged_topic
from tdtlab.corpus.ldc.names import scorer_name
from tdtlab.corpus.model import SourceSpan
from tdtlab.errors import Unsupported, quoted, some
from tdtlab.scoring.clustering import UNSCORED, Clustering
from tdtlab.scoring.cost import Costs
from tdtlab.scoring.trials import Trials

NamedTexts = Iterator[tuple[str, str]]
"""Each file's name and text."""

FOLDER = "reference"
_COMMANDS = {
    "detection": f"TDT3det.pl {{}} -i {FOLDER}/detection.ndx detection.out",
    "first-story": f"TDT3fsd.pl {{}} -i {FOLDER}/first-story.ndx -K {FOLDER}/first-story.key first-story.out",
    "tracking": f"TDT3trk.pl {{}} -I {FOLDER}/indexes.list {FOLDER}/outputs.list",
}
_UNREADABLE_ID = re.compile(r"[\s=#]|^$")

_Levels = Mapping[tuple[str, int], str]
"""YES or BRIEF, by topic and story."""


def scorer_command(task: str, costs: Costs) -> str:
    """Return the command that runs the scorer in the output's folder. With -s it needs no SGML parser."""
    c_miss, c_fa, p_target = (
        np.format_float_positional(float(value), trim="-") for value in (costs.c_miss, costs.c_fa, costs.p_target)
    )
    return _COMMANDS[task].format(f"-s -C {c_miss}:{c_fa} -P {p_target} -R {FOLDER}")


class Reference:
    """Makes the reference files for each task."""

    def __init__(self, ids: Sequence[str], spans: Sequence[SourceSpan], rows: Mapping[str, list[int]]) -> None:
        """`rows` has the stories of each source file, by its id."""
        if unreadable := [id for id in ids if _UNREADABLE_ID.search(id)]:
            raise Unsupported(
                f"found the story ids {some(map(quoted, unreadable), 2)}, "
                "but NIST's scorer takes none with a space, = or #"
            )
        self._ids, self._spans, self._rows = ids, spans, rows
        self._names = {id: scorer_name(spans[file_rows[0]].file) for id, file_rows in rows.items()}

    def detection(self, outcome: Clustering, files: list[str]) -> NamedTexts:
        levels = {
            (name, row): "YES"
            for name, topic in zip(_as_numbers(outcome.topics), outcome.scored_topics, strict=True)
            for row in np.flatnonzero(outcome.labels == topic).tolist()
        }
        yield from self._tables(files, outcome.labels != UNSCORED, levels)
        yield self._index("detection.ndx", "DETECTION RECID", files)

    def first_story(self, trials: Trials, files: list[str]) -> NamedTexts:
        """Add a key, or the scorer would promote a later story where the run left a topic's first one out."""
        levels, key = {}, []
        for topic, name in enumerate(_as_numbers(trials.topics)):
            rows, targets, _, _ = trials.columns(topic)
            key.append(f"<TOPIC id={name}>")
            for row, target in zip(rows.tolist(), targets.tolist(), strict=True):
                levels[name, row] = "YES"
                key.append(f"<{'TARG' if target else 'NONTARG'}_STORY docno={self._ids[row]}>")
            key.append("</TOPIC>")
        yield from self._tables(files, np.isin(np.arange(len(self._ids)), trials.stories), levels)
        yield self._index("first-story.ndx", "FIRST_STORY RECID", files)
        yield _file("first-story.key", ["<FSD_KEY>", *key, "</FSD_KEY>"])

    def tracking(self, trials: Trials, tested: Mapping[str, list[str]]) -> NamedTexts:
        """Make an index for each topic in `tested`, which gives its source files."""
        scored = np.isin(np.arange(len(self._ids)), trials.stories)
        levels: dict[tuple[str, int], str] = {}
        for topic, name in enumerate(trials.topics):
            if name in tested:
                rows, targets, _, _ = trials.columns(topic)
                shown = np.concatenate([self._rows[id] for id in tested[name]])
                # BRIEF is how the scorer is told to pass over a story for one topic alone.
                for row in np.setdiff1d(shown[scored[shown]], rows).tolist():
                    levels.setdefault((judged_topic(name), row), "BRIEF")
                levels |= {(judged_topic(name), row): "YES" for row in rows[targets].tolist()}
                yield self._index(f"{name}.ndx", f"TRACKING RECID TOPIC={name}", tested[name])
        yield from self._tables(sorted(set().union(*tested.values())), scored, levels)
        yield _file("indexes.list", (f"{FOLDER}/{name}.ndx" for name in tested))
        yield _file("outputs.list", (f"{name}.trk" for name in tested))

    def _index(self, name: str, header: str, files: list[str]) -> tuple[str, str]:
        return _file(name, [f"# {header}", *(self._names[id] for id in files)])

    def _tables(self, files: list[str], scored: Bools, levels: _Levels) -> NamedTexts:
        """Make the boundary and relevance tables. The scorer needs each tag on its own line, with no quotes."""
        for id in files:
            source, _, extension = self._names[id].partition("/")[2].rpartition(".")
            lines = [self._boundary(row, scored[row]) for row in self._rows[id]]
            table = f"{extension}_bnd/{source}.{extension}_bnd"
            yield _file(table, [f"<BOUNDSET fileid={source}>", *lines, "</BOUNDSET>"])
        lines = [
            f"<ONTOPIC topicid={topic} level={level} docno={self._ids[row]}>" for (topic, row), level in levels.items()
        ]
        yield _file("tables/topic_relevance.table", ["<TOPICSET>", *lines, "</TOPICSET>"])
        for name in ("boundset", "topicset"):
            yield _file(f"dtd/{name}.dtd", ["<!-- Call the scorer with -s, so that this file need only exist. -->"])

    def _boundary(self, row: int, scored: bool) -> str:
        span = self._spans[row]
        tokens = f" Brecid={span.first} Erecid={span.last}" if span.last else ""
        return f"<BOUNDARY docno={self._ids[row]} doctype={'NEWS' if scored else 'MISCELLANEOUS'}{tokens}>"


def _as_numbers(topics: Sequence[str]) -> Sequence[str]:
    """Number the topics unless they are numbers, as the scorer needs. A detector's output never names them."""
    return topics if all(map(is_number, topics)) else [str(number) for number in range(1, len(topics) + 1)]


def _file(name: str, lines: Iterable[str]) -> tuple[str, str]:
    return f"{FOLDER}/{name}", "\n".join([*lines, ""])
