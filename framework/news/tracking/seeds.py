"""Seeds: the stories, or keywords, that define the topics to be tracked."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from tdtlab.corpus.column_names import QUERY_NAMES, folded
from tdtlab.corpus.columns import match_fields, seed_layout
from tdtlab.corpus.formats.folders import records_at
from tdtlab.corpus.judgements import judgement_columns, level_of
from tdtlab.corpus.model import Story
from tdtlab.corpus.reading import Reading
from tdtlab.corpus.records import Located, given_records
from tdtlab.corpus.spec import Layout
from tdtlab.corpus.stories import StoryMaker, content_digest
from tdtlab.errors import InputError
from tdtlab.messages import say
from tdtlab.news.state.stories import columns_as_json, columns_from_json
from tdtlab.settings.values import as_list
from tdtlab.storage import plain_json


class Seed(NamedTuple):
    """An example of a topic. With no text, it names a story of the stream: by `number` once arrived, or else by id."""

    topic: str
    id: str
    title: str = ""
    text: str = ""
    keywords: bool = False
    number: int | None = None
    columns: str = "null"
    """Its other columns, as JSON, which keeps a seed hashable."""
    language: str = ""

    @property
    def was_awaited(self) -> bool:
        """Whether it names a story that was still to come when it was given."""
        return not self.has_text and self.number is None

    @property
    def has_text(self) -> bool:
        return bool(self.title or self.text)

    @property
    def story(self) -> Story:
        columns = columns_from_json(orjson.loads(self.columns))
        return Story(self.id, self.text, self.title, language=self.language, extra=columns)

    def could_be(self, story: Story) -> bool:
        """Whether it is the story of the same id. Two files may each number their rows from 1."""
        written = folded(story.full_text)
        return not self.keywords and all(folded(part) in written for part in (self.title, self.text))


def read_seeds(seeds: Any, keywords: Mapping[str, Any] | None, layout: Layout) -> list[Seed]:
    """Read the `seeds` and `keywords` arguments of `track`."""
    if isinstance(seeds, Mapping):
        seeds = [
            {"topics": [topic], "keywords" if isinstance(value, str) else "id": name}
            for topic, value in seeds.items()
            for name in as_list(value)
        ]
    words = [{"topics": [topic], "keywords": " ".join(as_list(value))} for topic, value in (keywords or {}).items()]
    return _read(seeds, layout) + _read(words or None, layout)


def _read(source: Any, layout: Layout) -> list[Seed]:
    """Read a file, a frame or a list of dicts."""
    if source is None:
        return []
    reading = Reading()
    if isinstance(source, str | os.PathLike):
        if not os.path.exists(source):  # noqa: PTH110
            raise InputError(f"there is no seeds file {source}. To track keywords, use --keywords 'TOPIC=some words'")
        records = records_at(Path(source), seed_layout(layout), reading)
    else:
        records = given_records(source, "seeds")
    make = StoryMaker(seed_layout(layout))
    seeds = [seed for located in records for seed in _seeds_of(located, make, layout)]
    if not seeds:
        raise InputError(f"{source if isinstance(source, str | os.PathLike) else 'seeds'} holds no seeds")
    for notice in filter(None, reading.encodings):
        say(f"Read {source} in the {notice}.")
    return list(dict.fromkeys(seeds))


def _seeds_of(located: Located, make: StoryMaker, layout: Layout) -> Iterator[Seed]:
    """Yield a row's seeds for each of its topics. A row may have both a story and keywords."""
    record = located.record
    columns = {} if _has_own_text(record, layout) else judgement_columns(list(record))
    if "level" in columns or any(folded(key) in QUERY_NAMES for key in record if columns):
        cells = list(record.values())  # a judgement, which may say that the story is not on the topic
        if "level" in columns and level_of(str(cells[columns["level"]])) == "NO":
            return
        record = {"topics": cells[columns["topic"]], "id": cells[columns["story"]]}
    keyword_columns = {key: value for key, value in record.items() if folded(key) == "keywords"}
    story = make(located._replace(record={**record, **dict.fromkeys(keyword_columns, "")}))
    words = make(located._replace(record=keyword_columns)).text.strip() if keyword_columns else ""
    if not story.topics:
        raise InputError(
            f"{located}: the seed has no topic. Found the columns {', '.join(record)}; one should be `topic`"
        )
    has_story = bool(story.id or story.full_text.strip())
    if not has_story and not words:
        raise InputError(f"{located}: the seed has neither the id of a story, nor text, nor keywords")
    for topic in story.topics:
        if has_story:
            seed = Seed(topic, story.id or _derived_id(story), story.title.strip(), story.text.strip())
            columns_json = plain_json(columns_as_json(story.extra)).decode()
            yield seed._replace(columns=columns_json, language=story.language) if seed.has_text else seed
        if words:
            yield Seed(topic, _derived_id(Story("", words)), text=words, keywords=True, language=story.language)


def _has_own_text(record: Mapping[str, Any], layout: Layout) -> bool:
    return bool({"text", "title"} & match_fields(record, seed_layout(layout)).keys())


def _derived_id(story: Story) -> str:
    return f"s{content_digest(story)[:12]}"
