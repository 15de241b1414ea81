"""Reading a release's SGML, token streams and boundary tables as one corpus, under a source condition."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np

from tdtlab.arrays import Floats
from tdtlab.corpus.collecting import corpus_from_records
from tdtlab.corpus.decoding import read_text
from tdtlab.corpus.formats import sgml
from tdtlab.corpus.formats.choosing import file_records
from tdtlab.corpus.ldc import names
from tdtlab.corpus.ldc.indexes import read_index
from tdtlab.corpus.ldc.release import Release
from tdtlab.corpus.model import Corpus, SourceSpan, Story
from tdtlab.corpus.reading import Reading
from tdtlab.corpus.segmentation import Segmentation
from tdtlab.corpus.spec import Condition, CorpusSpec, Layout
from tdtlab.corpus.stories import StoryMaker
from tdtlab.errors import InputError, Unsupported, quoted, some

_BROADCASTERS = {"ABC", "CNN", "PRI", "VOA", "NBC", "MNB", "MSN", "CBS", "CNR", "CTS", "CTV", "NTV"}
_MANUAL = ("tkn", "tkn_sgm", "src_sgm", "sgm")
_SPEECH = ("as1", "as0", "asr", "asr_sgm")
_TRANSLATED_MANUAL = ("mttkn", "mttkn_sgm")
_TRANSLATED_SPEECH = ("mtas1", "mtas0", "mtasr", "mta", "mtas0_sgm")
_FILE_SPAN = 1e7  # more than the tokens or seconds of any source file
# A token may itself be ">", so the tag ends at the first one. Pauses (<X>) have no token and no number.
_TOKEN = re.compile(r"^[ \t]*<W\b[^>\n]*?\brecid=[\"']?(\d+)[^>\n]*>[ \t]*([^\r\n]*)", re.MULTILINE | re.IGNORECASE)


def read_release(
    release: Release,
    spec: CorpusSpec,
    condition: Condition,
    period: tuple[datetime | None, datetime | None],
    versions: Mapping[str, str],
    set_aside: Callable[[Story], Story] | None = None,
) -> Corpus:
    """Read the source files in the order of their ids, as NIST does. A story has the time at which its file starts.

    `versions` names the version to read of some files, unless there is an index.
    """
    listing = None
    if spec.index:
        versions, listing = read_index(Path(spec.index).expanduser())
        if missing := sorted(versions.keys() - release.files.keys()):
            raise InputError(f"{spec.index} lists source files that {release} lacks: {some(missing)}")
    reader = _SourceFileReader(spec, condition, versions)
    stories = _pilot(release.pilot) if release.pilot and not listing else []
    for id, paths in release.files.items():
        if names.in_period(id, *period) and (not listing or id in versions):
            stories += [set_aside(story) if set_aside else story for story in reader.read(id, paths)]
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
        listing=listing,
    )
    if condition.boundaries == "automatic" and reader.units:
        return replace(corpus, segments=Corpus(corpus.name, reader.units), segmentation=reader.segmentation(corpus))
    return corpus


def _pilot(path: Path) -> list[Story]:
    records = file_records(path, Layout(encoding="latin-1"), Reading())
    stories = corpus_from_records(path.name, records, StoryMaker(Layout())).stories
    return [story._replace(medium="broadcast" if "CNN" in story.source.upper() else "newswire") for story in stories]


class _SourceFileReader:
    """Reads the right version of each source file, and collects problems and automatic segments."""

    def __init__(self, spec: CorpusSpec, condition: Condition, named: Mapping[str, str]) -> None:
        self._spec, self._named = spec, named
        self._speech = (condition.transcripts or spec.transcripts) == "asr"
        self._automatic = condition.boundaries == "automatic"
        self._problems: dict[str, list[str]] = defaultdict(list)
        self._found_automatic_boundaries = False
        self.units: list[Story] = []

    @property
    def caveat(self) -> str:
        return "; ".join(
            f"{len(ids):,} source files {problem} ({some(ids, 2)})" for problem, ids in self._problems.items()
        )

    def read(self, id: str, versions: dict[str, Path]) -> list[Story]:
        source = names.source_of(id)
        broadcast = source in _BROADCASTERS or not versions.keys().isdisjoint(_SPEECH + _TRANSLATED_SPEECH)
        version = self._named_version(id, versions) if self._named.get(id) else self._choose(id, versions, broadcast)
        if version is None or (names.is_translation(version) and not self._spec.translated):
            return []
        medium = "broadcast" if broadcast else "newswire"
        medium = f"translated {medium}" if names.is_translation(version) else medium
        template = Story("", time=names.file_time(id), source=source, medium=medium)
        name, path = names.file_name(id, version), versions[version]
        text = self._text(id, path)
        if names.is_sgml(version):
            stories = units = _documents(text, name, template)
        else:
            tokens = _read_tokens(path, text)
            stories = units = _cut_into_stories(path, tokens, versions[f"{version}_bnd"], name, template)
            spans = [story.span for story in stories if story.span and story.span.last]
            if sum(span.last - span.first + 1 for span in spans) < len(tokens):
                self._problems["have tokens that their boundary table puts in no story"].append(id)
        if self._automatic:
            if broadcast and f"{version}_bnd1" in versions:
                units = _cut_into_stories(path, tokens, versions[f"{version}_bnd1"], name, template)
                self._found_automatic_boundaries = True
            elif broadcast:
                self._problems["have no automatic boundaries, and keep the reference ones"].append(id)
            self.units += [unit for unit in units if unit.span and unit.span.last]
        return stories

    def _named_version(self, id: str, versions: dict[str, Path]) -> str:
        """Find the version that an index or an output names. Token numbers differ, so no other will do."""
        if version := _first_readable([self._named[id]], versions):
            return version
        raise InputError(
            f"{self._spec.index or 'the system output'} names {id}.{self._named[id]}, but the release lacks that "
            f"version or its boundary table. It has {some(sorted(versions), 12)}"
        )

    def _choose(self, id: str, versions: dict[str, Path], broadcast: bool) -> str | None:
        """Choose the English version that suits the condition best."""
        translated = not names.is_english(id) or any(map(names.is_translation, versions))
        if translated and not self._spec.translated:
            return None
        manual, speech = (_TRANSLATED_MANUAL, _TRANSLATED_SPEECH) if translated else (_MANUAL, _SPEECH)
        wants_speech = self._speech and broadcast
        recognised = sorted(speech, key=lambda version: self._spec.recogniser not in version)
        if wants_speech and (version := _first_readable(recognised, versions)):
            return version
        version = _first_readable(manual, versions)
        if version is None:
            self._problems["have no English text with its boundaries, and are left out"].append(id)
        elif wants_speech:
            self._problems["have no recognised speech, and are read from their transcripts"].append(id)
        return version

    def _text(self, id: str, path: Path) -> str:
        """Read a file's text. A translation is in its source's encoding, since some words stay untranslated."""
        if names.is_english(id):
            encoding, advice = "utf-8", ""
        else:
            encoding, advice = self._spec.encoding or names.usual_encoding(id), "; `encoding` names another"
        text = read_text(path, encoding, "replace")  # line noise on the newswires left invalid bytes
        if "\ufffd" in text:
            self._problems[f"have bytes that are not {encoding}, which are read as U+FFFD{advice}"].append(id)
        return text

    def segmentation(self, corpus: Corpus) -> Segmentation:
        if not self._found_automatic_boundaries:
            raise Unsupported(
                f"{corpus.name} has no automatic boundaries (.as1_bnd1 and the like) for these transcripts"
            )
        files = dict.fromkeys(story.span.file for story in corpus.stories if story.span)
        order = {file: number for number, file in enumerate(files)}
        return Segmentation.of(token_spans(corpus.stories, order), token_spans(self.units, order))


def _first_readable(wanted: Sequence[str], versions: dict[str, Path]) -> str | None:
    """Find the first version that is present, with its boundary table if it is a token stream."""
    present = (name for version in wanted for name in names.spellings(version) if name in versions)
    return next((name for name in present if names.is_sgml(name) or f"{name}_bnd" in versions), None)


def _documents(text: str, name: str, template: Story) -> list[Story]:
    """Read the stories of an SGML file. It has no token numbers, so a story's span is its position in the file."""
    return [
        template._replace(
            id=fields["id"],
            text=fields["text"],
            title=fields.get("title", ""),
            span=SourceSpan(name, row, row),
            news=_is_news(fields),
        )
        for row, (_, fields) in enumerate(sgml.documents(text), 1)
    ]


def _read_tokens(path: Path, text: str) -> list[str]:
    """Return the tokens in the text of a token stream."""
    numbered = _TOKEN.findall(text)
    if numbered and int(numbered[-1][0]) != len(numbered):
        gap, recid = next((gap, recid) for gap, (recid, _) in enumerate(numbered, 1) if int(recid) != gap)
        raise InputError(f"{path}: token {gap} has recid {recid}, but recids should run from 1 with no gaps")
    return [token for _, token in numbered]


def _cut_into_stories(path: Path, tokens: list[str], table: Path, source_file: str, template: Story) -> list[Story]:
    """Cut the tokens of the stream at `path` by a boundary table. Other fields are copied from `template`."""
    stories = []
    for line, tag in sgml.tagged_lines(read_text(table, "utf-8", "replace"), "BOUNDARY"):
        try:
            id = tag["docno"]
            first, last = (int(tag.get(key) or 0) for key in ("brecid", "erecid"))
            start, end = (float(tag[key]) if tag.get(key) else None for key in ("bsec", "esec"))
        except KeyError, ValueError:
            raise InputError(
                f"{table}, line {line}: found {quoted(tag, 200)}, but expected a docno and numbers"
            ) from None
        if not 0 < first <= last:
            first = last = 0
        if last > len(tokens):
            raise InputError(
                f"{path} has {len(tokens):,} tokens, but {id} ends at token {last:,}. "
                "The file is cut short, or the boundary table is that of another version"
            )
        text = sgml.unescaped(" ".join(tokens[max(first - 1, 0) : last]))
        span = SourceSpan(source_file, first, last, start, end)
        stories.append(template._replace(id=id, text=text, span=span, news=_is_news(tag)))
    return stories


def _is_news(fields: Mapping[str, str]) -> bool:
    return fields.get("doctype", "NEWS").upper().split()[:1] == ["NEWS"]


def stream_position(file_number: int, position: float) -> float:
    """Map a token number or a time in a file onto one axis that runs through all the files."""
    return file_number * _FILE_SPAN + min(position, _FILE_SPAN - 1)


def token_spans(stories: Sequence[Story], file_numbers: dict[str, int], *, seconds: bool = False) -> Floats:
    """Return each story's start and end as stream positions. A story in none of the files has an empty span."""
    spans = np.zeros((len(stories), 2))
    for row, story in enumerate(stories):
        if (span := story.span) and (seconds or span.last) and span.file in file_numbers:
            ends = (span.start_second or 0, span.end_second or 0) if seconds else (span.first, span.last + 1)
            spans[row] = [stream_position(file_numbers[span.file], end) for end in ends]
    return spans
