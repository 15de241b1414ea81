"""Finding the stories in JSON, wherever an API or an export has put their list."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from tdtlab.corpus.column_names import BODY_NAMES, PARENT, folded
from tdtlab.corpus.columns import FieldSearch, has_text, match_fields
from tdtlab.corpus.nesting import DEEPEST_FIELD, flattened
from tdtlab.corpus.records import Located
from tdtlab.corpus.spec import Layout
from tdtlab.errors import InputError, Report, quoted, refuse, some

_LIST_NAMES = frozenset(
    [
        "articles",
        "stories",
        "messages",
        "posts",
        "tweets",
        "statuses",
        "documents",
        "docs",
        "results",
        "items",
        "entries",
        "hits",
        "feed",
        "news",
        "data",
    ]
)
"""A list of this name holds the stories, even if its object has a title or a summary of its own."""
_PARENT_KEYS = ("id", "date", "name", "title")
_ITEMS_TRIED = 20


class _StoryList(NamedTuple):
    path: str
    parent: Mapping[str, Any]
    items: list[Any]


class _Finder:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._search = FieldSearch(layout)
        self._is_plain: dict[tuple[str, ...], bool] = {}
        self._texts: dict[tuple[str, ...], list[str]] = {}

    def stories(self, located: Located, *, among_others: bool, levels: int = DEEPEST_FIELD) -> Iterator[Located]:
        """Yield an object if it is a story, or else the stories that it lists."""
        listed = None if self.is_plain_story(located.record) else self._story_list(located, levels)
        if listed is None:
            yield located
            return
        parent = {key: listed.parent[key] for key in _PARENT_KEYS if isinstance(listed.parent.get(key), str | int)}
        where = f"{located}, {listed.path}, item" if among_others else f"{located}, item"
        for item in _objects(listed.items, where):
            record = dict(item.record)
            if among_others and "id" in parent and "id" in record:
                # Each group may number its stories from 1, or give them all its own id.
                record["id"] = "" if record["id"] in {parent["id"], None} else f"{parent['id']}/{record['id']}"
            record |= {f"{PARENT}.{key}": value for key, value in parent.items()}
            yield from self.stories(item._replace(record=record), among_others=True, levels=levels - 1)

    def is_plain_story(self, record: Mapping[str, Any]) -> bool:
        """Whether any object with these keys is a story, whatever their values."""
        if (is_plain := self._is_plain.get(keys := tuple(record))) is None:
            may_list = not self._has_body(record) and not _LIST_NAMES.isdisjoint(map(folded, keys))
            is_plain = self._is_plain[keys] = not may_list and any(key in record for key in self._text_keys(record))
        return is_plain

    def _text_keys(self, record: Mapping[str, Any]) -> list[str]:
        flat, keys = self._search(record)
        if keys not in self._texts:
            fields = match_fields(flat, self._layout)
            self._texts[keys] = fields.get("text", [])[:1] + fields.get("title", [])
        return self._texts[keys]

    def _has_body(self, record: Mapping[str, Any]) -> bool:
        names = {*BODY_NAMES, folded(self._layout.columns.get("text", "text"))} - {"message"}  # as in "message": "OK"
        return any(folded(key) in names for key in self._text_keys(record))

    def _story_list(self, located: Located, levels: int) -> _StoryList | None:
        record = located.record
        if self._has_body(record):
            return None
        lists = list(_lists_below(record, "", levels))
        named = [each for each in lists if folded(each.path.rpartition(".")[2]) in _LIST_NAMES]
        found = self._with_stories(named, levels)
        found = found or [each for each in named if not each.items and each.path in {"articles", "stories", "items"}]
        if not found and not self._text_keys(record):
            # A list with no known columns is still taken if it is alone, so that the refusal names its columns.
            filled = [each for each in lists if each.items]
            found = self._with_stories(filled, levels) or named[:1] or (filled if len(filled) == 1 else [])
        nearest = min((each.path.count(".") for each in found), default=0)
        found = [each for each in found if each.path.count(".") == nearest]
        if len(found) > 1:
            names = some(each.path for each in found)
            raise InputError(f"{located} holds several lists of stories ({names}). Save the right list alone")
        return found[0] if found else None

    def _with_stories(self, lists: list[_StoryList], levels: int) -> list[_StoryList]:
        def holds_text(item: Any) -> bool:
            if not isinstance(item, dict):
                return False
            return bool(
                self._text_keys(item) or self._with_stories(list(_lists_below(item, "", levels - 1)), levels - 1)
            )

        return [each for each in lists if any(map(holds_text, each.items[:_ITEMS_TRIED]))]


def _lists_below(record: Mapping[str, Any], path: str, levels: int) -> Iterator[_StoryList]:
    """Yield an object's lists that are empty or hold objects, and those of the objects inside it."""
    if levels <= 0:
        return
    for key, value in record.items():
        if isinstance(value, list) and (not value or isinstance(value[0], dict)):
            yield _StoryList(f"{path}{key}", record, value)
        elif isinstance(value, dict):
            yield from _lists_below(value, f"{path}{key}.", levels - 1)


def _objects(items: list[Any], where: str) -> Iterator[Located]:
    for number, item in enumerate(items, 1):
        if not isinstance(item, dict):
            raise InputError(f"{where} {number}: found {quoted(item)}, but each item should be a JSON object")
        yield Located(where, number, item)


def _as_rows(document: dict[str, Any], layout: Layout) -> list[Any] | None:
    """Return the stories of an object that holds a table by its columns, as pandas writes it, or by its ids."""
    parts = list(document.values())
    if len(parts) < 2:
        return None if parts else []
    if has_text(match_fields(dict.fromkeys(document), layout), layout):
        columns = [dict(enumerate(part)) if isinstance(part, list) else part for part in parts]
        if all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns):
            return [{name: column[row] for name, column in zip(document, columns, strict=True)} for row in columns[0]]
    elif all(isinstance(part, dict) and has_text(match_fields(part, layout), layout) for part in parts):
        return [{"id": id} | part for id, part in document.items()]
    return None


def _api_refusal(document: dict[str, Any], layout: Layout) -> str:
    """Return the `message` of a document that has nothing else of a story."""
    flat = flattened(document)
    fields = match_fields(flat, layout)
    is_alone = list(fields) == ["text"] and not any(isinstance(value, list) for value in flat.values())
    return str(flat[fields["text"][0]]) if is_alone and fields["text"][0].endswith("message") else ""


def stories_in_document(document: Any, name: object, layout: Layout) -> Iterator[Located]:
    rows = document if isinstance(document, list) else _as_rows(document, layout)
    if rows is not None:
        return stories_in_lines(_objects(rows, f"{name}, item"), layout)
    if refusal := _api_refusal(document, layout):
        raise InputError(f"{name} holds no stories, but an API's message: {quoted(refusal, 200)}")
    return _Finder(layout).stories(Located(str(name), 0, document), among_others=False)


def stories_in_lines(objects: Iterable[Located], layout: Layout, report: Report = refuse) -> Iterator[Located]:
    """Yield the stories of a series of objects, each of which is a story or lists some."""
    finder = _Finder(layout)
    for located in objects:
        if finder.is_plain_story(located.record):
            yield located
            continue
        try:
            yield from finder.stories(located, among_others=True)
        except InputError as error:
            report(error)
