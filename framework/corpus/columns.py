"""The names that columns go by in stories, judgements and systems' output, and which hold a story's fields."""

import re
from collections.abc import Callable, Iterable, Sequence

from tdtlab.corpus.spec import Layout
from tdtlab.errors import InputError, quoted, some, unknown

_NAMES = {
    "id": "id docno docid storyid articleid uid uuid guid",
    "text": "text body content article fulltext bodytext articletext maintext summary description abstract keywords",
    "title": "title headline",
    "time": "datetime timestamp date published publishedat publisheddate publishdate datepublished publicationdate "
    "pubdate createdat time",
    "source": "source sourcename outlet publisher publication",
    "topics": "topics topic labels label events event cluster",
}
FIELD_NAMES = {field: names.split() for field, names in _NAMES.items()}
"""The names that each field goes by, the preferred one first. Case, spaces and punctuation are ignored."""
# In judgements, beside a more telling name, `id` numbers the rows.
STORY_NAMES = (
    "docno",
    "docid",
    "documentid",
    "corpusid",
    "storyid",
    "articleid",
    *FIELD_NAMES["id"],
    "story",
    "doc",
    "pid",
)
QUERY_NAMES = ("topicid", "qid", "queryid")
TOPIC_NAMES = ("topics", "topic", *QUERY_NAMES, "events", "event", "eventid", "cluster", "clusterid", "query")
LABEL_NAMES = ("labels", "label")
"""These name the topic where no other column does, and otherwise say whether the story is on it."""
LEVEL_NAMES = ("level", "relevance", "rel", "relevant", "judgement", "judgment", "truth", "grade")
OUTPUT_NAMES = {
    **{f"story{nth}": [name + nth for name in ("story", "id", *STORY_NAMES)] for nth in ("", "1", "2")},
    "topic": ["topic", *QUERY_NAMES],
    "truth": ["truth", "target", "label"],
}
_HIDDEN_FROM_METHODS = {*TOPIC_NAMES, *LABEL_NAMES, "maintopic", "truth", "relevance", "relevant"}


def folded(name: object) -> str:
    return re.sub(r"[\W_]+", "", str(name).casefold())


def first_named(usual: Iterable[str], folded_header: Sequence[str]) -> int | None:
    """The position of the column that has the most preferred of some names."""
    return next((folded_header.index(name) for name in usual if name in folded_header), None)


def other_keys(keys: Sequence[str], fields: dict[str, str]) -> list[str]:
    """The columns that a method may read besides a story's fields: all that are not named like labels."""
    return [key for key in keys if key not in fields.values() and folded(key) not in _HIDDEN_FROM_METHODS]


class _SeedLayout(Layout):
    """A seed may be just an id."""


def seed_layout(layout: Layout) -> Layout:
    """The stream's column names apply to seeds that have them. The times of seeds do not matter."""
    return _SeedLayout(columns=layout.columns | {"time": "none"}, encoding=layout.encoding)


def _matches(keys: Sequence[str], layout: Layout) -> dict[str, str]:
    key_of = {folded(key): key for key in reversed(keys)}
    chosen: dict[str, str] = {field: name for field, name in layout.columns.items()}  # noqa: C416
    found = {
        field: name if name in keys else key_of[folded(name)]
        for field, name in chosen.items()
        if folded(name) in key_of
    }
    for field, names in FIELD_NAMES.items():
        usual = [key_of[name] for name in names if name in key_of and key_of[name] not in found.values()]
        if usual and (
            field not in chosen or (isinstance(layout, _SeedLayout) and field not in found and chosen[field] != "none")
        ):
            found[field] = usual[0]
    if "time" in found and key_of.get("time", found["time"]) not in found.values() and "time" not in chosen:
        found["clock"] = key_of["time"]  # beside a date
    return found


def names_text(keys: Sequence[str], layout: Layout) -> bool:
    enough = ("text", "title", "id") if isinstance(layout, _SeedLayout) else ("text", "title")
    return any(field in enough for field in _matches(keys, layout))


def header_test(layout: Layout) -> Callable[[Sequence[str]], int]:
    def known_columns(cells: Sequence[str]) -> int:
        found = _matches(cells, layout)
        # "Title, My export" above the header names one column, but its other cell is no column name.
        only_a_label = found.keys() == {"title"} and any(len(cell.split()) > 2 for cell in cells)
        return 0 if only_a_label or not names_text(cells, layout) else len(found)

    return known_columns


def expected_columns(layout: Layout) -> str:
    if isinstance(layout, _SeedLayout):
        return "the columns topic and id, or topic and text, or topic and keywords"
    if "text" in layout.columns:
        return f"the column {quoted(layout.columns['text'])}"
    return f"a column for the text ({', '.join(FIELD_NAMES['text'][:4])}, title...; or name it with --column text=NAME)"


def field_keys(keys: Sequence[str], layout: Layout, where: str) -> dict[str, str]:
    """The key that holds each field that a record has."""
    if not names_text(keys, layout):
        raise InputError(
            f"{where}: expected {expected_columns(layout)}. Found {some(map(quoted, keys), 12) or 'no fields'}"
        )
    return _matches(keys, layout)


def check_named_columns(seen: Sequence[str], layout: Layout, name: str) -> None:
    for field, column in layout.columns.items():
        if column != "none" and folded(column) not in map(folded, seen):
            raise InputError(f"{name}: for the {field}, {unknown('column', column, seen)}")
