"""Reading a release as one stream, under a source condition."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np

from tdtlab.arrays import Floats
from tdtlab.corpus.formats import sgml
from tdtlab.corpus.formats.choosing import records_at
from tdtlab.corpus.judgements import read_judgements, with_judgements
from tdtlab.corpus.ldc.indexes import Index
from tdtlab.corpus.ldc.release import Release, file_time, in_period
from tdtlab.corpus.ldc.tokens import Tokens, Unit, ldc_text, read_boundaries
from tdtlab.corpus.model import Corpus, Place, Story
from tdtlab.corpus.records import corpus_from_records
from tdtlab.corpus.segmentation import Segmentation
from tdtlab.corpus.spec import Condition, CorpusSpec, Layout
from tdtlab.errors import InputError, Unsupported, some

_BROADCASTERS = {"ABC", "CNN", "PRI", "VOA", "NBC", "MNB", "MSN", "CBS", "CNR", "CTS", "CTV", "NTV"}
_OTHER_LANGUAGES = {"MAN", "CHN", "ARB"}
_MANUAL = ("tkn", "tkn_sgm", "src_sgm", "sgm")
_SPEECH = ("as1", "as0", "asr", "asr_sgm")
_TRANSLATED_MANUAL = ("mttkn", "mtr", "mttkn_sgm")
_TRANSLATED_SPEECH = ("mtas1", "mtas0", "mta", "mtas0_sgm")
_FILE_SPAN = 1e7  # more than the tokens or seconds of any source file


def read_release(
    release: Release, spec: CorpusSpec, condition: Condition, period: tuple[datetime | None, datetime | None]
) -> Corpus:
    """Source files in the order of their ids, as NIST orders them. A story has the time at which its file starts."""
    index = Index.read(Path(spec.index).expanduser()) if spec.index else Index()
    if missing := sorted(index.extensions.keys() - release.files.keys()):
        raise InputError(f"{spec.index} lists source files that {release.root} lacks: {some(missing)}")
    reader = _Reader(spec, condition, index)
    stories = _pilot(release.pilot) if release.pilot and not spec.index else []
    for id, versions in release.files.items():
        if in_period(id, *period) and (not spec.index or id in index.extensions):
            stories += reader.read(id, versions)
    if not stories:
        raise InputError(
            f"{release.root} yields no stories in this period and condition. Looked for token streams with their "
            f"boundary tables, and for SGML, among {len(release.files):,} source files. {reader.caveat}"
        )
    ids: dict[str, Story] = {}
    for story in stories:
        if ids.setdefault(story.id, story) is not story:
            raise InputError(f"{release.root}: the story {story.id} is in both {ids[story.id].place} and {story.place}")
    corpus = Corpus(
        release.root.name,
        stories,
        caveat=reader.caveat,
        licensed=True,
        nist_rules=True,
        listed_topics=index.topics or None,
    )
    if condition.boundaries == "automatic" and reader.units:
        corpus = replace(corpus, segments=reader.segmentation(corpus))
    tables = [] if spec.judgements else release.relevance_tables
    return with_judgements(corpus, (each for table in tables for each in read_judgements(table)), all_present=False)


def _pilot(path: Path) -> list[Story]:
    stories = corpus_from_records(path.name, records_at(path, Layout(encoding="latin-1")), Layout()).stories
    return [story._replace(medium="broadcast" if "CNN" in story.source.upper() else "newswire") for story in stories]


class _Reader:
    def __init__(self, spec: CorpusSpec, condition: Condition, index: Index) -> None:
        self._spec, self._index = spec, index
        self._speech = (condition.transcripts or spec.transcripts) == "asr"
        self._automatic = condition.boundaries == "automatic"
        self._lacking: dict[str, list[str]] = defaultdict(list)
        self._cut_by_machine = 0
        self.units: list[Story] = []

    @property
    def caveat(self) -> str:
        return "; ".join(
            f"{len(ids):,} source files {problem} ({some(ids, 2)})" for problem, ids in self._lacking.items()
        )

    def read(self, id: str, versions: dict[str, Path]) -> list[Story]:
        source, programme = id.split("_")[3:]
        translated = programme in _OTHER_LANGUAGES or any(extension.startswith("mt") for extension in versions)
        if translated and not self._spec.translated:
            return []
        manual, speech = (_TRANSLATED_MANUAL, _TRANSLATED_SPEECH) if translated else (_MANUAL, _SPEECH)
        broadcast = source in _BROADCASTERS or any(extension in versions for extension in speech)
        wanted = sorted(speech, key=lambda each: self._spec.recogniser not in each) * (
            self._speech and broadcast
        ) + list(manual)
        wanted = [self._index.extensions[id]] if id in self._index.extensions else wanted
        extension = next(
            (each for each in wanted if each in versions and (each.endswith("sgm") or f"{each}_bnd" in versions)), None
        )
        if extension is None:
            self._lacking["have no English text with its boundaries, and are left out"].append(id)
            return []
        if self._speech and broadcast and extension not in speech and id not in self._index.extensions:
            self._lacking["have no recognised speech, and are read from their transcripts"].append(id)

        path, medium = versions[extension], "translated " * translated + ("broadcast" if broadcast else "newswire")
        name = f"{extension}/{id}.{extension}"
        common = Story("", time=file_time(id), source=source, medium=medium)
        if extension.endswith("sgm"):
            stories = units = [
                common._replace(
                    id=fields["id"],
                    text=fields["text"],
                    title=fields.get("title", ""),
                    place=Place(name, row, row),
                    news=_is_news(fields.get("doctype", "NEWS")),
                )
                for row, (_, fields) in enumerate(sgml.documents(ldc_text(path)), 1)
            ]
        else:
            tokens = Tokens(path)
            stories = units = _cut(tokens, read_boundaries(versions[f"{extension}_bnd"], name), common)
        if self._automatic:
            if broadcast and f"{extension}_bnd1" in versions:
                units = _cut(tokens, read_boundaries(versions[f"{extension}_bnd1"], name), common)
                self._cut_by_machine += 1
            elif broadcast:
                self._lacking["have no automatic boundaries, and keep the reference ones"].append(id)
            self.units += [unit for unit in units if unit.place and unit.place.last]
        return stories

    def segmentation(self, corpus: Corpus) -> Segmentation:
        if not self._cut_by_machine:
            raise Unsupported(
                f"{corpus.name} has no automatic boundaries (.as1_bnd1 and the like) for these transcripts"
            )
        units = Corpus(corpus.name, self.units)
        order = {
            file: place
            for place, file in enumerate(dict.fromkeys(story.place.file for story in corpus.stories if story.place))
        }
        return Segmentation.of(units, token_spans(corpus.stories, order), token_spans(self.units, order))


def _is_news(kind: str) -> bool:
    return kind.upper().split()[:1] == ["NEWS"]


def _cut(tokens: Tokens, units: list[Unit], common: Story) -> list[Story]:
    return [
        common._replace(id=unit.id, text=tokens.text(unit), place=unit.place, news=_is_news(unit.kind))
        for unit in units
    ]


def on_one_line(file_number: int, position: float) -> float:
    return file_number * _FILE_SPAN + min(position, _FILE_SPAN - 1)


def token_spans(stories: Sequence[Story], file_numbers: dict[str, int], *, seconds: bool = False) -> Floats:
    """Each story's start and end on a line that runs through all the files. A story in none of them is empty."""
    spans = np.zeros((len(stories), 2))
    for row, story in enumerate(stories):
        if (place := story.place) and place.last and place.file in file_numbers:
            ends = (place.start_second or 0, place.end_second or 0) if seconds else (place.first, place.last + 1)
            spans[row] = [on_one_line(file_numbers[place.file], end) for end in ends]
    return spans
