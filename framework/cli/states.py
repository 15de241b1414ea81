"""Commands that take a state, and no stories: events, feedback and forget."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import tdtlab
from tdtlab.cli.news_output import Format, Out, Report, check_outputs, write_output
from tdtlab.cli.options import Plugins

State = Annotated[Path, Argument(help="The state file of `tdtlab detect` or `tdtlab track`.")]


def events(
    state: State,
    since: Annotated[
        str | None, Option(metavar="DATE|SPAN", help="A date, or a span such as 7d or 12h before the latest story.")
    ] = None,
    new: Annotated[
        bool, Option("--new", help="Only the events that began then. Alone, it means the last day.")
    ] = False,
    event: Annotated[int | None, Option(metavar="N", help="Give this event's stories.")] = None,
    storyline: Annotated[int | None, Option(metavar="N", help="Only this storyline's events.")] = None,
    topic: Annotated[str | None, Option(metavar="NAME", help="Only this topic's matches.")] = None,
    strictness: Annotated[float, Option(min=0, help="As for `tdtlab track`.")] = 0,
    top: Annotated[
        int | None, Option(min=1, metavar="N", help="Keep N: the largest events, latest stories or best matches.")
    ] = None,
    out: Out = None,
    report: Report = None,
    form: Format = None,
    plugins: Plugins = None,
) -> None:
    """Ask a state what has happened, even while a pipe writes to it."""
    check_outputs(str(state.absolute()), [*(plugins or ())], {"--out": out, "--report": report}, {}, top, form)
    answer = tdtlab.events(
        state, since=since, new=new, event=event, storyline=storyline, topic=topic, strictness=strictness, top=top
    )
    write_output(answer, out, report, form)


def feedback(
    state: Annotated[Path, Argument(help="The state file of `tdtlab track`.")],
    topic: str,
    confirm: Annotated[list[str] | None, Option(metavar="ID", help="This story is on the topic. Repeatable.")] = None,
    reject: Annotated[list[str] | None, Option(metavar="ID", help="This story is not. Repeatable.")] = None,
    plugins: Plugins = None,
) -> None:
    """Confirm or reject stories, so that a tracked topic learns from them."""
    tdtlab.feedback(state, topic, confirm=confirm or (), reject=reject or ())


def forget(
    state: State,
    keep_days: Annotated[float | None, Option(metavar="N", help="Keep the N days up to the latest story.")] = None,
    keep_stories: Annotated[int | None, Option(metavar="N", help="Keep the latest N stories.")] = None,
) -> None:
    """Delete a state's old stories for good. Events keep their numbers, names and counts, and topics their training."""
    tdtlab.forget(state, keep_days=keep_days, keep_stories=keep_stories)
