"""Finding a corpus by its name or its path, and reading it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from tdtlab.corpus.collecting import corpus_from_records
from tdtlab.corpus.formats.folders import records_at
from tdtlab.corpus.judgements import read_judgements, with_judgements
from tdtlab.corpus.ldc.release import Release, is_table, relevance_tables
from tdtlab.corpus.ldc.streams import read_release
from tdtlab.corpus.model import Corpus, Story
from tdtlab.corpus.on_demand import OnDemand
from tdtlab.corpus.reading import Reading
from tdtlab.corpus.records import given_records
from tdtlab.corpus.segmentation import join_segmentations
from tdtlab.corpus.spec import Condition, CorpusSpec, Layout
from tdtlab.corpus.spool import Spool
from tdtlab.corpus.stories import StoryMaker
from tdtlab.corpus.times import read_period
from tdtlab.errors import InputError, quoted, some, unknown
from tdtlab.messages import say, warn
from tdtlab.registry import DATASETS


def locate(name: str, folder: Path = Path()) -> str:
    """Return a data set's name as it is, or else the absolute path of a file, relative to `folder`.

    Where no file is called `demo`, that is the invented stream that comes with tdtlab.
    """
    if name in DATASETS:
        return name
    path = folder / Path(name).expanduser()
    if not path.exists():
        if name == "demo":
            return str(files("tdtlab.experiments") / "demo" / "invented-news.jsonl")
        raise InputError(f"there is no file {path}, and it is an {unknown('data set', name, DATASETS.names())}")
    return str(path.absolute())


def located_file(name: str) -> Path:
    """Find a file, keeping its path as the user wrote it so that messages are short."""
    path = Path(name).expanduser()
    return path if path.exists() else Path(locate(name))


def load_corpus(stories: Any, *, name: str | None = None, **options: Any) -> Corpus:
    """Read stories, with their labels if they have any.

    Args:
        stories: A file or folder, a data set's name, a pandas or Polars frame, or a list of dicts, named tuples or
            texts. A data set is fetched if need be.
        name: What tables and messages call the corpus.
        **options: Those of an experiment's `corpora`, such as `columns`, `dates` and `judgements`. Judgements may
            also be a frame or a list.

    >>> news = [{"id": "a1", "text": "Ferry aground"}, {"id": "a2", "text": "Bakers strike"}]
    >>> tdtlab.load_corpus(news, name="wire", judgements=[{"qid": "ferry", "docno": "a1", "label": 1}])
    <Corpus wire: 2 stories, 1 topics>
    """
    corpus = read_corpus(CorpusSpec.checked(options | {"path": [stories]}), name=name or "stories")
    return replace(corpus, name=name) if name else corpus


def read_corpus(
    spec: CorpusSpec,
    condition: Condition | None = None,
    versions: Mapping[str, str] | None = None,
    *,
    name: str = "stories",
    layout: Layout | None = None,
    keep_columns: bool = False,
    set_aside: Callable[[Story], Story] | None = None,
    may_be_empty: bool = False,
) -> Corpus:
    """Read, join, label and select the stories of a spec. Rows in memory are called `name`.

    `condition` picks among an LDC corpus's streams, and `versions` among its single files.
    A `layout` takes the place of the spec's own. `set_aside` may move a story's text to disk.
    """
    period = read_period(spec.start, spec.before)
    release, others = _release_among(spec.path)
    if spec.index and not release:
        raise InputError(f"the index {spec.index} lists LDC's source files, but the corpus holds none")
    condition = condition or Condition()
    parts = [read_release(release, spec, condition, period, versions or {}, set_aside)] if release else []
    for part in parts:
        Reading({"LDC release": None}).tell_of(part)
    for source in others:
        if isinstance(source, Corpus):
            parts.append(source)
        elif isinstance(source, str) and source in DATASETS:
            parts.append(DATASETS[source].load())
            Reading({"data set": None}).tell_of(parts[-1])
        else:
            parts.append(_own_stories(source, name, layout or spec, keep_columns=keep_columns, set_aside=set_aside))
    corpus = parts[0] if len(parts) == 1 else _joined(parts)
    tables = [table for source in spec.judgements for table in _judgement_tables(source)]
    if release and not tables:
        tables = relevance_tables(release.table_candidates)
    if tables:
        judgements = (judgement for table in tables for judgement in read_judgements(table, spec.encoding))
        corpus = with_judgements(corpus, judgements, all_present=not corpus.nist_rules)
    return corpus if may_be_empty and not corpus else _selected(corpus, period, spec.sources)


def read_large_corpus(spec: CorpusSpec, condition: Condition, name: str) -> Corpus:
    """Read a corpus whose text, if there is very much, is kept on disk and read as each story is asked for."""
    spool = Spool()
    corpus = read_corpus(spec, condition, name=name, set_aside=spool.set_aside)
    if not spool.is_used:
        return corpus
    return replace(corpus, stories=OnDemand(spool.with_text, spool.all_set_aside(corpus.stories)))


def _own_stories(
    source: Any,
    name: str,
    layout: Layout,
    *,
    keep_columns: bool,
    set_aside: Callable[[Story], Story] | None,
) -> Corpus:
    """Read a file, a folder, or rows in memory that are called `name`, and say what was read."""
    reading, maker = Reading(), StoryMaker(layout, keep_columns=keep_columns, allow_empty=True)
    if isinstance(source, str):
        path = located_file(source)
        name, records = path.absolute().name, records_at(path, layout, reading)
    else:
        reading.formats["in memory"], records = None, given_records(source, name)
    corpus = corpus_from_records(name, records, maker, reading, set_aside)
    if isinstance(source, str) and reading.empty == len(corpus) > 0:
        raise InputError(
            f"{name} was read as {some(reading.formats)}, but none of its {len(corpus):,} stories has a text or a "
            f"title. Its columns: {some(map(quoted, maker.columns_seen), 20)}. See --column text=NAME"
        )
    reading.tell_of(corpus, maker)
    return corpus


def _selected(corpus: Corpus, period: tuple[Any, Any], sources: Sequence[str]) -> Corpus:
    everything = corpus
    if any(period):
        if not corpus.dated:
            raise InputError(f"{corpus.name} has no times, so a period cannot be taken from it")
        corpus = corpus.between(*period)
    if sources:
        corpus = corpus.take(row for row, story in enumerate(corpus.stories) if story.source in sources)
    if not corpus:
        present = some(sorted({story.source for story in everything.stories}))
        raise InputError(
            f"{corpus.name} holds no stories"
            + (f" of that period and source. Its sources: {present}" if everything else "")
        )
    return corpus


def _release_among(sources: Sequence[Any]) -> tuple[Release | None, list[Any]]:
    """Join LDC's folders into one release, and return it with the other sources.

    A release's topics may be a package of their own, as TDT5's are.
    """
    paths = [name for name in sources if isinstance(name, str) and name not in DATASETS]
    parts = {name: Release.found_in(located_file(name)) for name in paths}
    with_text = [name for name in paths if parts[name].has_text]
    topics = [name for name, part in parts.items() if not part.has_text and any(map(is_table, part.table_candidates))]
    if not with_text:
        for name in topics:
            warn(
                f"{name} holds LDC's relevance tables but none of its source files, so they are not used. Give the "
                "folder of the text as the corpus, and this one as its `judgements`"
            )
        return None, list(sources)
    for name in topics:
        say(f"Taking only the relevance tables from {name}")
    taken = with_text + topics
    others = [source for source in sources if not (isinstance(source, str) and source in taken)]
    return Release.joined([parts[name] for name in taken]), others


def _judgement_tables(source: Any) -> list[Any]:
    if not isinstance(source, str):
        return [source]
    if not (path := Path(source).expanduser()).is_dir():
        return [path]
    if tables := relevance_tables(Release.found_in(path).table_candidates):
        return tables
    raise InputError(
        f"the folder {path} holds none of LDC's relevance tables, which have topic_rel in their names. "
        "Name any other file of judgements itself"
    )


def _joined(parts: list[Corpus]) -> Corpus:
    name = " + ".join(part.name for part in parts)
    if any(part.counts is not None for part in parts) or len({part.dated for part in parts if part}) > 1:
        raise InputError(f"cannot join {name}: each must be text, and all or none must have times")
    if parts[0].dated:
        parts = sorted(filter(None, parts), key=lambda part: part.stories[0].time or 0)
    stories = [story for part in parts for story in part.stories]
    if len({story.id for story in stories}) < len(stories):
        raise InputError(f"cannot join {name}: they have story ids in common")
    joined = Corpus(
        name,
        stories,
        caveat="; ".join(part.caveat for part in parts if part.caveat),
        licensed=any(part.licensed for part in parts),
        nist_rules=any(part.nist_rules for part in parts),
        listing=next((part.listing for part in parts if part.listing), None),
        pairs=tuple(pair for part in parts for pair in part.pairs),
    )
    if any(part.segments for part in parts):
        segments = Corpus(name, [unit for part in parts for unit in (part.segments or part).stories])
        segmentation = join_segmentations([(part.segmentation, len(part.segments or part)) for part in parts])
        return replace(joined, segments=segments, segmentation=segmentation)
    return replace(joined, stories=sorted(stories, key=lambda story: story.time or 0)) if joined.dated else joined
