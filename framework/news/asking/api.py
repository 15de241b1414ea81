"""`events` and `forget`."""

from contextlib import closing
from datetime import date
from numbers import Integral
from pathlib import Path
from typing import Any

from tdtlab.errors import InputError
from tdtlab.messages import counted, say
from tdtlab.news.archive import StateArchive, existing_state
from tdtlab.news.asking.forgetting import first_kept, forget_before
from tdtlab.news.asking.outputs import EventList, EventStories, TopicMatches
from tdtlab.news.asking.periods import period_of
from tdtlab.news.output import Output
from tdtlab.news.request import PathLike


def events(
    state: PathLike,
    *,
    since: str | date | None = None,
    new: bool = False,
    event: int | None = None,
    storyline: int | None = None,
    topic: str | None = None,
    strictness: float = 0,
    top: int | None = None,
    method: Any = None,
) -> Output:
    """Ask a state what has happened. It may be in use by a pipe.

    Args:
        state: The state file of `detect` or `track`.
        since: A date, or a span such as `7d` or `12h` that ends at the latest story.
        new: Keep only the events that began in that period, which by default is the last day.
        event: Give the stories of the event with this number.
        storyline: Give only the events of this storyline.
        topic: For a state of `track`, give only this topic's matches.
        strictness: As for `track`.
        top: Keep only so many of the largest events, of an event's latest stories, or of each topic's best matches.
        method: The state's tracker, as a class or an instance, if it is not registered by name.

    Returns:
        A row for each event, story or match. They print as a summary, and `write` makes the page too.

    >>> _ = tdtlab.detect("demo", state="events.state")
    >>> [row["stories"] for row in tdtlab.events("events.state", top=1)]
    [9]
    """
    _check_whole({"--event": event, "--storyline": storyline}, least=0)
    _check_whole({"--top": top}, least=1)
    with closing(existing_state(Path(state).expanduser(), reading=True)) as store:
        archive = StateArchive(store)
        with archive.held_by(store):
            period = period_of(archive, "1d" if new and since is None else since)
            if archive.settings.get("task") == "track":
                _refuse({"--event": event, "--storyline": storyline}, state, "track")
                return TopicMatches(archive, period, topic, strictness, top, method)
            _refuse({"--topic": topic, "--strictness": strictness or None}, state, "detect")
            if event is None:
                return EventList(archive, period, new, storyline, top)
            if storyline is not None or new:
                raise InputError("--event gives one event's stories, so it cannot go with --storyline or --new")
            return EventStories(archive, period, event, top)


def _check_whole(options: dict[str, Any], least: int) -> None:
    for option, value in options.items():
        if value is not None and not (isinstance(value, Integral) and int(value) >= least):
            raise InputError(f"{option} is {value!r}, but should be a whole number, {least} or more")


def _refuse(options: dict[str, Any], state: PathLike, task: str) -> None:
    for option, value in options.items():
        if value is not None:
            raise InputError(f"{state} is the state of `tdtlab {task}`, for which {option} has no meaning")


def forget(state: PathLike, *, keep_days: float | None = None, keep_stories: int | None = None) -> int:
    """Delete a state's old stories, so that it stops growing. Events keep their numbers, names and counts.

    Args:
        state: The state file of `detect` or `track`.
        keep_days: Keep the stories of so many days, up to the latest story.
        keep_stories: Keep so many of the latest stories. With both, a story is kept if either keeps it.

    Returns:
        How many stories were forgotten.

    >>> _ = tdtlab.detect("demo", state="recent.state")
    >>> tdtlab.forget("recent.state", keep_stories=20)
    42
    """
    if keep_days is None and keep_stories is None:
        raise InputError("say what to keep, with --keep-days or --keep-stories")
    _check_whole({"--keep-stories": keep_stories}, least=1)
    if keep_days is not None and not (isinstance(keep_days, int | float) and keep_days > 0):
        raise InputError(f"--keep-days is {keep_days!r}, but should be a number over 0")
    with closing(existing_state(Path(state).expanduser(), reading=False)) as store:
        archive = StateArchive(store)
        with archive.held_by(store):
            first = first_kept(archive, keep_days, keep_stories)
            forgotten = forget_before(store, archive, first)
    say(f"{state}: forgot {counted(forgotten, 'story', 'stories')}, and keeps {archive.size - forgotten:,}.")
    if spared := first - forgotten:
        say(f"That includes {counted(spared, 'older story', 'older stories')}, from which its topics are trained.")
    return forgotten
