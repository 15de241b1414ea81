"""Reading a release as one stream, under a source condition."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np

from tdtlab.arrays import Floats
from tdtlab.corpus.formats import sgml
from tdtlab.corpus.formats.choosing import records_at
from tdtlab.corpus.ldc import names
from tdtlab.corpus.ldc.indexes import Index
from tdtlab.corpus.ldc.release import Release
from tdtlab.corpus.ldc.tokens import Tokens, Unit, ldc_text, read_boundaries
from tdtlab.corpus.model import Corpus, SourceSpan, Story
from tdtlab.corpus.records import corpus_from_records
from tdtlab.corpus.segmentation import Segmentation
from tdtlab.corpus.spec import Condition, CorpusSpec, Layout
from tdtlab.errors import InputError, Unsupported, some

_BROADCASTERS = {"ABC", "CNN", "PRI", "VOA", "NBC", "MNB", "MSN", "CBS", "CNR", "CTS", "CTV", "NTV"}
_MANUAL = ("tkn", "tkn_sgm", "src_sgm", "sgm")
_SPEECH = ("as1", "as0", "asr", "asr_sgm")
_TRANSLATED_MANUAL = ("mttkn", "mttkn_sgm")
_TRANSLATED_SPEECH = ("mtas1", "mtas0", "mtasr", "mta", "mtas0_sgm")
_FILE_SPAN = 1e7  # more than the tokens or seconds of any source file


def read_release(
    release: Release,
    spec: CorpusSpec,
    condition: Condition,
    period: tuple[datetime | None, datetime | None],
    versions: Mapping[str, str],
) -> Corpus:
    """Source files in the order of their ids, as NIST orders them. A story has the time at which its file starts.

    `versions` names the one to read of some files, unless there is an index.
    """
    index = Index.read(Path(spec.index).expanduser()) if spec.index else None
    if index and (missing := sorted(index.versions.keys() - release.files.keys())):
        raise InputError(f"{spec.index} lists source files that {release} lacks: {some(missing)}")
    reader = _Reader(spec, condition, index.versions if index else versions)
    stories = _pilot(release.pilot) if release.pilot and not index else []
    for id, own in release.files.items():
        if names.in_period(id, *period) and (not index or id in index.versions):
            stories += reader.read(id, own)
    if not stories:
        raise InputError(
            f"{release} yields no stories in this period and condition. Looked for token streams with their "
            f"boundary tables, and for SGML, among {len(release.files):,} source files. {reader.caveat}"
        )
    ids: dict[str, Story] = {}
    for story in stories:
        if ids.setdefault(story.id, story) is not story:
            raise InputError(f"{release}: the story {story.id} is in both {ids[story.id].span} and {story.span}")
    corpus = Corpus(
        " + ".join(root.name for root in release.roots),
        stories,
        caveat=reader.caveat,
        licensed=True,
        nist_rules=True,
        listing=index.listing if index else None,
    )
    if condition.boundaries == "automatic" and reader.units:
        return replace(corpus, segments=Corpus(corpus.name, reader.units), segmentation=reader.segmentation(corpus))
    return corpus


def _pilot(path: Path) -> list[Story]:
    stories = corpus_from_records(path.name, records_at(path, Layout(encoding="latin-1")), Layout()).stories
    return [story._replace(medium="broadcast" if "CNN" in story.source.upper() else "newswire") for story in stories]


class _Reader:
    def __init__(self, spec: CorpusSpec, condition: Condition, named: Mapping[str, str]) -> None:
        self._spec, self._named = spec, named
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
        source = names.source_of(id)
        broadcast = source in _BROADCASTERS or any(each in versions for each in (*_SPEECH, *_TRANSLATED_SPEECH))
        version = self._named_version(id, versions) if self._named.get(id) else self._choose(id, versions, broadcast)
        if version is None or (names.is_translation(version) and not self._spec.translated):
            return []
        medium = "broadcast" if broadcast else "newswire"
        medium = f"translated {medium}" if names.is_translation(version) else medium
        common = Story("", time=names.file_time(id), source=source, medium=medium)
        name, text = names.file_name(id, version), self._text(id, versions[version])
        if names.is_sgml(version):
            stories = units = _documents(text, name, common)
        else:
            tokens = Tokens(versions[version], text)
            boundaries = read_boundaries(versions[f"{version}_bnd"], name)
            stories = units = _cut(tokens, boundaries, common)
            if sum(unit.span.last - unit.span.first + 1 for unit in boundaries if unit.span.last) < len(tokens):
                self._lacking["have tokens that their boundary table puts in no story"].append(id)
        if self._automatic:
            if broadcast and f"{version}_bnd1" in versions:
                units = _cut(tokens, read_boundaries(versions[f"{version}_bnd1"], name), common)
                self._cut_by_machine += 1
            elif broadcast:
                self._lacking["have no automatic boundaries, and keep the reference ones"].append(id)
            self.units += [unit for unit in units if unit.span and unit.span.last]
        return stories

    def _named_version(self, id: str, versions: dict[str, Path]) -> str:
        """Token numbers differ between versions, so no other may stand in."""
        if version := _readable([self._named[id]], versions):
            return version
        raise InputError(
            f"{self._spec.index or 'the system output'} names {id}.{self._named[id]}, but the release lacks that "
            f"version or its boundary table. It has {some(sorted(versions), 12)}"
        )

    def _choose(self, id: str, versions: dict[str, Path], broadcast: bool) -> str | None:
        """The English version that suits the condition best."""
        translated = not names.is_english(id) or any(map(names.is_translation, versions))
        if translated and not self._spec.translated:
            return None
        manual, speech = (_TRANSLATED_MANUAL, _TRANSLATED_SPEECH) if translated else (_MANUAL, _SPEECH)
        wants_speech = self._speech and broadcast
        recognised = sorted(speech, key=lambda each: self._spec.recogniser not in each)
        if wants_speech and (version := _readable(recognised, versions)):
            return version
        version = _readable(manual, versions)
        if version is None:
            self._lacking["have no English text with its boundaries, and are left out"].append(id)
        elif wants_speech:
            self._lacking["have no recognised speech, and are read from their transcripts"].append(id)
        return version

    def _text(self, id: str, path: Path) -> str:
        """A translation is in its source's encoding, which shows in the words that were left untranslated."""
        if names.is_english(id):
            encoding, advice = "utf-8", ""
        else:
            encoding, advice = self._spec.encoding or names.usual_encoding(id), "; `encoding` names another"
        text = ldc_text(path, encoding)
        if "\ufffd" in text:
            self._lacking[f"have bytes that are not {encoding}, which are read as U+FFFD{advice}"].append(id)
        return text

    def segmentation(self, corpus: Corpus) -> Segmentation:
        if not self._cut_by_machine:
            raise Unsupported(
                f"{corpus.name} has no automatic boundaries (.as1_bnd1 and the like) for these transcripts"
            )
        order = {
            file: place
            for place, file in enumerate(dict.fromkeys(story.span.file for story in corpus.stories if story.span))
        }
        return Segmentation.of(token_spans(corpus.stories, order), token_spans(self.units, order))


def _readable(wanted: Sequence[str], versions: dict[str, Path]) -> str | None:
    """The first version that is there, with the boundary table that a token stream needs."""
    held = (each for version in wanted for each in names.spellings(version) if each in versions)
    return next((each for each in held if names.is_sgml(each) or f"{each}_bnd" in versions), None)


def _documents(text: str, name: str, common: Story) -> list[Story]:
    """SGML has no token numbers, so a story's place is its position in the file."""
    return [
        common._replace(
            id=fields["id"],
            text=fields["text"],
            title=fields.get("title", ""),
            span=SourceSpan(name, row, row),
            news=_is_news(fields.get("doctype", "NEWS")),
        )
        for row, (_, fields) in enumerate(sgml.documents(text), 1)
    ]


def _is_news(kind: str) -> bool:
    return kind.upper().split()[:1] == ["NEWS"]


def _cut(tokens: Tokens, units: list[Unit], common: Story) -> list[Story]:
    return [
        common._replace(id=unit.id, text=tokens.text(unit), span=unit.span, news=_is_news(unit.kind)) for unit in units
    ]


def on_one_line(file_number: int, position: float) -> float:
    return file_number * _FILE_SPAN + min(position, _FILE_SPAN - 1)


def token_spans(stories: Sequence[Story], file_numbers: dict[str, int], *, seconds: bool = False) -> Floats:
    """Each story's start and end on a line that runs through all the files. A story in none of them is empty."""
    spans = np.zeros((len(stories), 2))
    for row, story in enumerate(stories):
        if (place := story.span) and (seconds or place.last) and place.file in file_numbers:
            ends = (place.start_second or 0, place.end_second or 0) if seconds else (place.first, place.last + 1)
            spans[row] = [on_one_line(file_numbers[place.file], end) for end in ends]
    return spans
