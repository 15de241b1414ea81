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
    "truth": ["truth", "target", "label", "linked"],
}
_HIDDEN_FROM_METHODS = {
    *TOPIC_NAMES,
    *LABEL_NAMES,
    "maintopic",
    "topicname",
    "truth",
    "target",
    "gold",
    "relevance",
    "relevant",
}


def folded(name: object) -> str:
    """Reduce a column's name to lower-case letters and digits."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


def first_named(usual: Iterable[str], folded_header: Sequence[str]) -> int | None:
    """Return the position of the column that has the most preferred of some names."""
    return next((folded_header.index(name) for name in usual if name in folded_header), None)


def other_keys(keys: Sequence[str], fields: dict[str, str]) -> list[str]:
    """List the columns that a method may read besides a story's fields: all that are not named like labels."""
    return [key for key in keys if key not in fields.values() and folded(key) not in _HIDDEN_FROM_METHODS]


class _SeedLayout(Layout):
    """The layout of a file of seeds, in which a record may be just an id."""


def seed_layout(layout: Layout) -> Layout:
    """Adapt a stream's layout to its seeds: its column names apply where present, and times are ignored."""
    return _SeedLayout(columns=layout.columns | {"time": "none"}, encoding=layout.encoding)


def _match_fields(keys: Sequence[str], layout: Layout) -> dict[str, str]:
    """Find the key of each field: the one that the layout names, or else the first with a usual name."""
    key_of = {folded(key): key for key in reversed(keys)}
    fields: dict[str, str] = {
        field: name if name in keys else key_of[folded(name)]
        for field, name in layout.columns.items()
        if folded(name) in key_of
    }
    for field, names in FIELD_NAMES.items():
        usual = [key_of[name] for name in names if name in key_of and key_of[name] not in fields.values()]
        named = layout.columns.get(field)  # type: ignore[call-overload]
        missing_from_seeds = isinstance(layout, _SeedLayout) and field not in fields and named != "none"
        if usual and (named is None or missing_from_seeds):
            fields[field] = usual[0]
    if "time" in fields and key_of.get("time", fields["time"]) not in fields.values() and "time" not in layout.columns:
        fields["clock"] = key_of["time"]  # beside a date
    return fields


def names_text(keys: Sequence[str], layout: Layout) -> bool:
    """Whether the keys are enough for a story, or for a seed."""
    enough = ("text", "title", "id") if isinstance(layout, _SeedLayout) else ("text", "title")
    return any(field in enough for field in _match_fields(keys, layout))


def header_test(layout: Layout) -> Callable[[Sequence[str]], int]:
    def known_columns(cells: Sequence[str]) -> int:
        fields = _match_fields(cells, layout)
        # "Title, My export" above the header names one column, but its other cell is no column name.
        only_a_label = fields.keys() == {"title"} and any(len(cell.split()) > 2 for cell in cells)
        return 0 if only_a_label or not names_text(cells, layout) else len(fields)

    return known_columns


def expected_columns(layout: Layout) -> str:
    if isinstance(layout, _SeedLayout):
        return "the columns topic and id, or topic and text, or topic and keywords"
    if "text" in layout.columns:
        return f"the column {quoted(layout.columns['text'])}"
    return f"a column for the text ({', '.join(FIELD_NAMES['text'][:4])}, title...; or name it with --column text=NAME)"


def field_keys(keys: Sequence[str], layout: Layout, where: str) -> dict[str, str]:
    """Find the key of each field that a record has, and refuse a record with no text."""
    if not names_text(keys, layout):
        raise InputError(
            f"{where}: expected {expected_columns(layout)}. Found {some(map(quoted, keys), 12) or 'no fields'}"
        )
    return _match_fields(keys, layout)


def check_named_columns(seen: Sequence[str], layout: Layout, name: str) -> None:
    for field, column in layout.columns.items():
        if column != "none" and folded(column) not in map(folded, seen):
            raise InputError(f"{name}: for the {field}, {unknown('column', column, seen)}")
