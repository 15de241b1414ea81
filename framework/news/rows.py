"""A story's answer as a row, with the story's own columns."""

from collections.abc import Container, Sequence

from tdtlab.corpus.formats.own_output import DETECT_COLUMNS
from tdtlab.corpus.model import Story
from tdtlab.report.row_files import Row


def other_columns(story: Story, taken: Sequence[str]) -> Row:
    """The story's own columns but its text. One named like a column of ours gets `story_` in front."""
    extra = story.as_given
    if extra is None:
        given = {"time": story.time, "title": story.title, "source": story.source, "topics": list(story.topics)}
        extra = {key: value for key, value in given.items() if value} | dict(story.extra or {})
    return {_free_name(key, extra) if key.lower() in taken else key: value for key, value in extra.items()}


def _free_name(name: str, columns: Container[str]) -> str:
    while (name := f"story_{name}") in columns:
        pass
    return name


def detect_row(story: Story, cluster: int, new: bool, novelty: float) -> Row:
    own = {"id": story.id, "cluster": cluster if cluster >= 0 else None, "new": new, "novelty": novelty}
    return own | other_columns(story, DETECT_COLUMNS)


def track_row(story: Story, topic: str, score: float, decision: bool, terms: str | None) -> Row:
    own: Row = {"topic": topic, "id": story.id, "score": score, "decision": decision}
    own |= {} if terms is None else {"terms": terms}
    return own | other_columns(story, list(own))
