"""Finding a corpus by its name or its path, and reading it."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from tdtlab.corpus.formats.choosing import records_at
from tdtlab.corpus.judgements import read_judgements, with_judgements
from tdtlab.corpus.ldc.release import Release
from tdtlab.corpus.ldc.relevance import is_table, relevance_tables
from tdtlab.corpus.ldc.streams import read_release
from tdtlab.corpus.model import Corpus, Story
from tdtlab.corpus.records import Located, corpus_from_records
from tdtlab.corpus.segmentation import join_segmentations
from tdtlab.corpus.spec import Condition, CorpusSpec, Layout
from tdtlab.corpus.times import read_period
from tdtlab.errors import InputError, Report, quoted, refuse, some, unknown
from tdtlab.messages import say, warn
from tdtlab.registry import DATASETS


def locate(name: str, folder: Path = Path()) -> str:
    """A data set's name as it is, or else the absolute path of a file, looked for from `folder`.

    Where no file is called `demo`, that is the invented stream that comes with tdtlab.
    """
    if name in DATASETS:
        return name
    path = folder / Path(name).expanduser()
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        if name == "demo":
            return str(files("tdtlab.experiments") / "demo" / "invented-news.jsonl")
        raise InputError(f"there is no file {path}, and it is an {unknown('data set', name, DATASETS.names())}")
    return str(path.absolute())


def located_file(name: str) -> Path:
    """As the user wrote it, so that messages are short."""
    path = Path(name).expanduser()
    return path if path.exists() else Path(locate(name))


def load_corpus(stories: Any, **options: Any) -> Corpus:
    """A named data set, fetched if need be; a file or folder; or a list of dicts or a data frame.

    `options` are those of an experiment's `corpora`, such as `columns` and `judgements`.
    """
    if isinstance(stories, Corpus):
        return stories
    if isinstance(stories, str | os.PathLike):
        locate(os.fspath(stories))
        return read_corpus(CorpusSpec.checked(options | {"path": os.fspath(stories)}))
    return corpus_from_records("stories", given_records(stories, "stories"), Layout.checked(options))


def given_records(stories: Any, name: str, report: Report = refuse) -> Iterator[Located]:
    """The records of a pandas or Polars frame, or of a list of dicts, stories or texts."""
    if hasattr(stories, "to_dicts"):
        stories = stories.to_dicts()
    elif hasattr(stories, "to_dict") and hasattr(stories, "columns"):
        stories = (stories.reset_index() if any(stories.index.names) else stories).to_dict("records")
    if isinstance(stories, Mapping) or not isinstance(stories, Iterable):
        raise InputError(f"{name} is {quoted(stories)}, but should be a path, a data frame, or a list of dicts")
    for number, record in enumerate(stories, 1):
        if isinstance(record, Story):
            record = {
                key: value for key, value in zip(Story._fields[:6], record, strict=False) if value or key == "text"
            }
        elif isinstance(record, str):
            record = {"text": record}
        if isinstance(record, Mapping):
            yield Located(f"{name}, item", number, {str(key): value for key, value in record.items()})
        else:
            report(InputError(f"{name}, item {number}: found {quoted(record)}, but each item should be a dict"))


def read_corpus(
    spec: CorpusSpec, condition: Condition | None = None, versions: Mapping[str, str] | None = None
) -> Corpus:
    """`condition` picks among an LDC corpus's streams, and `versions` among single files. Others have only one."""
    period = read_period(spec.start, spec.before)
    release, others = _release_among(spec.path)
    if spec.index and not release:
        raise InputError(f"the index {spec.index} lists LDC's source files, but {some(spec.path)} holds none")
    parts = [read_release(release, spec, condition or Condition(), period, versions or {})] if release else []
    parts += [_read_part(name, spec) for name in others]
    corpus = parts[0] if len(parts) == 1 else _joined(parts)
    tables = [table for name in spec.judgements for table in _judgement_files(Path(name).expanduser())]
    if release and not tables:
        tables = relevance_tables(release.named_like_tables)
    if tables:
        judgements = (each for table in tables for each in read_judgements(table, spec.encoding))
        corpus = with_judgements(corpus, judgements, all_present=not corpus.nist_rules)
    everything = corpus
    if any(period):
        if not corpus.dated:
            raise InputError(f"{corpus.name} has no times, so a period cannot be taken from it")
        corpus = corpus.between(*period)
    if spec.sources:
        corpus = corpus.take(row for row, story in enumerate(corpus.stories) if story.source in spec.sources)
    if not corpus:
        sources = some(sorted({story.source for story in everything.stories}))
        raise InputError(
            f"{corpus.name} holds no stories"
            + (f" of that period and source. Its sources: {sources}" if everything else "")
        )
    return corpus


def _release_among(names: Sequence[str]) -> tuple[Release | None, list[str]]:
    """LDC's folders as one release, and the other names. Its topics may be a package of their own, as TDT5's are."""
    found = {name: Release.found_in(located_file(name)) for name in names if name not in DATASETS}
    with_text = [name for name in names if name in found and found[name].has_text]
    topics = [name for name, part in found.items() if not part.has_text and any(map(is_table, part.named_like_tables))]
    if not with_text:
        for name in topics:
            warn(
                f"{name} holds LDC's relevance tables but none of its source files, so they are not used. Give the "
                "folder of the text as the corpus, and this one as its `judgements`"
            )
        return None, list(names)
    for name in topics:
        say(f"Taking only the relevance tables from {name}")
    taken = with_text + topics
    return Release.joined([found[name] for name in taken]), [name for name in names if name not in taken]


def _judgement_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if tables := relevance_tables(Release.found_in(path).named_like_tables):
        return tables
    raise InputError(
        f"the folder {path} holds none of LDC's relevance tables, which have topic_rel in their names. "
        "Name any other file of judgements itself"
    )


def _read_part(name: str, spec: CorpusSpec) -> Corpus:
    if name in DATASETS:
        return DATASETS[name].load()
    path = located_file(name)
    return corpus_from_records(path.name, records_at(path, spec), spec)


def _joined(parts: list[Corpus]) -> Corpus:
    name = " + ".join(part.name for part in parts)
    if any(part.counts is not None for part in parts) or len({part.dated for part in parts if part}) > 1:
        raise InputError(f"cannot join {name}: each must be text, and all or none must have times")
    if parts[0].dated:
        parts = sorted(filter(None, parts), key=lambda part: part.stories[0].time or 0)
    stories = [story for part in parts for story in part.stories]
    if len({story.id for story in stories}) < len(stories):
        raise InputError(f"cannot join {name}: they have story ids in common")
    flags: dict[str, Any] = {flag: any(getattr(part, flag) for part in parts) for flag in ("licensed", "nist_rules")}
    caveat = "; ".join(part.caveat for part in parts if part.caveat)
    listing = next((part.listing for part in parts if part.listing), None)
    joined = Corpus(name, stories, caveat=caveat, segments=join_segmentations(parts), listing=listing, **flags)
    if joined.dated and not joined.segments:
        return replace(joined, stories=sorted(stories, key=lambda story: story.time or 0))
    return joined
