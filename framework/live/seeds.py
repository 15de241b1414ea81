"""Seeds: the stories, or keywords, that define the topics to be tracked."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tdtlab.corpus.fields import seed_layout
from tdtlab.corpus.formats.choosing import records_at
from tdtlab.corpus.loading import given_records
from tdtlab.corpus.model import Story
from tdtlab.corpus.records import Located, StoryMaker, content_digest
from tdtlab.corpus.spec import Layout
from tdtlab.errors import InputError


class Seed(NamedTuple):
    """With no text, it names a story of the stream by its id."""

    topic: str
    id: str
    title: str = ""
    text: str = ""

    @property
    def whole(self) -> bool:
        return bool(self.title or self.text)

    @property
    def story(self) -> Story:
        return Story(self.id, self.text, self.title)


def read_seeds(given: Any, layout: Layout) -> list[Seed]:
    """From a file, a frame or a list of dicts, or a mapping of each topic to its keywords or a list of its ids."""
    if given is None:
        return []
    layout = seed_layout(layout)
    if isinstance(given, str | os.PathLike):
        if not os.path.exists(given):  # noqa: PTH110
            raise InputError(f"there is no seeds file {given}. To track keywords, use --keywords 'TOPIC=some words'")
        records = records_at(Path(given), layout)
    else:
        records = given_records(list(_from_mapping(given)) if isinstance(given, Mapping) else given, "seeds")
    make = StoryMaker(layout)
    seeds: dict[Seed, None] = {}
    for located in records:
        story = make(located)
        _check(story, located)
        for topic in story.topics:
            seeds[
                Seed(topic, story.id or f"s{content_digest(story)[:12]}", story.title.strip(), story.text.strip())
            ] = None
    if not seeds:
        raise InputError(f"{given if isinstance(given, str | os.PathLike) else 'seeds'} holds no seeds")
    return list(seeds)


def _from_mapping(given: Mapping[Any, Any]) -> Iterator[dict[str, Any]]:
    for topic, value in given.items():
        rows = [{"text": value}] if isinstance(value, str) else [{"id": id} for id in value]
        yield from (row | {"topics": [topic]} for row in rows)


def _check(story: Story, located: Located) -> None:
    if not story.topics:
        raise InputError(
            f"{located}: the seed has no topic. Found the columns {', '.join(located.record)}; one should be `topic`"
        )
    if not (story.id or story.full_text.strip()):
        raise InputError(f"{located}: the seed has neither the id of a story, nor text, nor keywords")
