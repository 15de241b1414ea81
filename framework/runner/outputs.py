"""Another tool's output as a system: it is laid over the experiment's own trials and labels."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tdtlab.corpus.model import Corpus
from tdtlab.errors import InputError, quoted, some
from tdtlab.interfaces import Detections
from tdtlab.scoring.files import Columns, numbered, read_columns
from tdtlab.scoring.measures import Outcome
from tdtlab.scoring.trials import Trials
from tdtlab.tasks.base import Task
from tdtlab.tasks.detection import Detection, FirstStory
from tdtlab.tasks.tracking import Tracking


def read_output(path: Path, task: Task, stream: Corpus) -> Outcome:
    if isinstance(task, Tracking):
        return _trials(path, task.blank_trials(), stream)
    assert isinstance(task, Detection | FirstStory)
    layout = ("story", "cluster", "novelty") if isinstance(task, FirstStory) else ("story", "cluster")
    columns = read_columns(path, layout, optional=("novelty",))
    _check_stories(path, columns, stream)
    place = {story: row for row, story in enumerate(columns.values["story"])}
    if missing := [story.id for story in stream.stories if story.id not in place]:
        raise InputError(f"{path} has no row for the stories {some(missing)}")
    rows = [place[story.id] for story in stream.stories]
    novelty = np.array(columns.values.get("novelty") or np.zeros(len(rows)))
    return task.outcome(Detections(numbered(columns.values["cluster"])[1][rows], novelty[rows]))


def _trials(path: Path, blank: Trials, stream: Corpus) -> Trials:
    """Rows for stories and topics that the protocol does not test are allowed. A missing trial is not."""
    columns = read_columns(path, ("topic", "story", "score", "decision"))
    _check_stories(path, columns, stream)
    place = {pair: row for row, pair in enumerate(zip(columns.values["topic"], columns.values["story"], strict=True))}
    wanted = [
        (name, stream.stories[story].id)
        for topic, name in enumerate(blank.topics)
        for story in blank.stories[blank.of(topic)].tolist()
    ]
    if missing := [pair for pair in wanted if pair not in place]:
        examples = some((f"topic {quoted(topic)} with story {quoted(story)}" for topic, story in missing), 2)
        raise InputError(f"{path} lacks {len(missing):,} of the {len(wanted):,} trials: {examples}")
    rows = [place[pair] for pair in wanted]
    return replace(
        blank,
        scores=np.array(columns.values["score"])[rows],
        accepted=np.array(columns.values["decision"])[rows],
    )


def _check_stories(path: Path, columns: Columns, stream: Corpus) -> None:
    known = {story.id for story in stream.stories}
    for line, story in zip(columns.lines, columns.values["story"], strict=True):
        if story not in known:
            raise InputError(
                f"{path}, line {line}: the story {quoted(story)} is not in this split of {stream.name}, whose ids "
                f"look like {quoted(stream.stories[0].id)}"
            )
