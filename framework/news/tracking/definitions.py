"""What users have said that each topic is, read from their edits without running a tracker."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from tdtlab.news.tracking.seeds import Seed
from tdtlab.news.tracking.topics import Edit


@dataclass
class Definition:
    name: str
    seeds: list[Seed] = field(default_factory=list)
    rejected: dict[int, str] = field(default_factory=dict)
    """The ids of stories, by their numbers."""
    replaced: list[str] = field(default_factory=list)
    """Keywords that it once had."""
    retired: bool = False

    @property
    def keywords(self) -> list[str]:
        return [seed.text for seed in self.seeds if seed.keywords]

    def drop(self, id: str) -> None:
        self.seeds = [seed for seed in self.seeds if seed.id != id]


def definitions_after(changes: Iterable[dict[str, Any]]) -> list[Definition]:
    """The topics in the order of their numbers."""
    topics: dict[str, Definition] = {}
    for edit in (Edit(**change) for change in changes):
        for seed in (Seed(*fields) for fields in edit.seeds):
            topic = topics.setdefault(seed.topic, Definition(seed.topic))
            topic.drop(seed.id)
            topic.seeds.append(seed)
            topic.rejected = {number: id for number, id in topic.rejected.items() if number != seed.number}
            topic.retired = False
        for name, id in edit.replaced:
            topics[name].replaced += [seed.text for seed in topics[name].seeds if seed.id == id]
            topics[name].drop(id)
        for name, id, number in edit.rejected:
            topics[name].drop(id)
            topics[name].rejected[number] = id
        for id in edit.dropped:
            for topic in topics.values():
                topic.drop(id)
        for name in edit.retired:
            topics[name].retired = True
    return list(topics.values())
