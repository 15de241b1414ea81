"""What NIST's scorer opens besides the output, for a corpus whose release cannot give it.

It is made from the labels that the run was scored on, so it needs no corpus and holds no text.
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
    """How to call the scorer from the folder of the output. With -s it reads the tables without an SGML parser."""
    c_miss, c_fa, p_target = (np.format_float_positional(float(each), trim="-") for each in costs[:3])
    return _COMMANDS[task].format(f"-s -C {c_miss}:{c_fa} -P {p_target} -R {FOLDER}")


class Reference:
    def __init__(self, ids: Sequence[str], places: Sequence[SourceSpan], rows: Mapping[str, list[int]]) -> None:
        """`rows` has the stories of each source file, by its id."""
        if odd := [id for id in ids if _UNREADABLE_ID.search(id)]:
            raise Unsupported(
                f"found the story ids {some(map(quoted, odd), 2)}, but NIST's scorer takes none with a space, = or #"
            )
        self._ids, self._places, self._rows = ids, places, rows
        self._names = {id: scorer_name(places[own[0]].file) for id, own in rows.items()}

    def detection(self, outcome: Clustering, files: list[str]) -> NamedTexts:
        levels = {
            (name, row): "YES"
            for name, topic in zip(_as_numbers(outcome.topics), outcome.scored_topics, strict=True)
            for row in np.flatnonzero(outcome.labels == topic).tolist()
        }
        yield from self._tables(files, outcome.labels != UNSCORED, levels)
        yield self._index("detection.ndx", "DETECTION RECID", files)

    def first_story(self, trials: Trials, files: list[str]) -> NamedTexts:
        """Without the key, the scorer would promote a later story where the run left a topic's first one out."""
        levels, key = {}, []
        for topic, name in enumerate(_as_numbers(trials.topics)):
            rows, targets, _, _ = trials.columns(topic)
            key.append(f"<TOPIC id={name}>")
            for row, target in zip(rows.tolist(), targets.tolist(), strict=True):
                levels[name, row] = "YES"
                key.append(f"<{'TARG' if target else 'NONTARG'}_STORY docno={self._ids[row]}>")
            key.append("</TOPIC>")
        yield from self._tables(files, self._tried(trials), levels)
        yield self._index("first-story.ndx", "FIRST_STORY RECID", files)
        yield _file("first-story.key", ["<FSD_KEY>", *key, "</FSD_KEY>"])

    def tracking(self, trials: Trials, tested: Mapping[str, list[str]]) -> NamedTexts:
        """`tested` has the source files of each topic that has output."""
        scored = self._tried(trials)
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

    def _tried(self, trials: Trials) -> Bools:
        tried = np.zeros(len(self._ids), bool)
        tried[trials.stories] = True
        return tried

    def _index(self, name: str, header: str, files: list[str]) -> tuple[str, str]:
        return _file(name, [f"# {header}", *(self._names[id] for id in files)])

    def _tables(self, files: list[str], scored: Bools, levels: _Levels) -> NamedTexts:
        """The scorer splits these tags itself, so each has its own line and no quotes."""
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
        place = self._places[row]
        tokens = f" Brecid={place.first} Erecid={place.last}" if place.last else ""
        return f"<BOUNDARY docno={self._ids[row]} doctype={'NEWS' if scored else 'MISCELLANEOUS'}{tokens}>"


def _as_numbers(topics: Sequence[str]) -> Sequence[str]:
    """The scorer sorts topics as numbers. A detector's output does not name them, so any numbers will do."""
    return topics if all(map(is_number, topics)) else [str(number) for number in range(1, len(topics) + 1)]


def _file(name: str, lines: Iterable[str]) -> tuple[str, str]:
    return f"{FOLDER}/{name}", "\n".join([*lines, ""])
