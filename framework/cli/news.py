"""Commands for users' own news: detect and track."""

import gc
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import tdtlab
from tdtlab.cli.news_output import Format, Out, Report, check_outputs, stream_rows, write_output
from tdtlab.cli.options import Columns, Dates, Encoding, Plugins, Settings, layout_options
from tdtlab.errors import InputError
from tdtlab.messages import say

Stories = Annotated[
    str, Argument(help="A file or folder of stories, a data set, or - to answer standard input as it arrives.")
]
Method = Annotated[str | None, Option(metavar="NAME", help="See `tdtlab methods`.")]
Language = Annotated[str | None, Option(metavar="NAME", help="For stop words and stems.", show_default="english")]
Background = Annotated[
    str | None, Option(metavar="STORIES", help="Earlier news, from which to learn which words are common.")
]
State = Annotated[
    Path | None, Option(metavar="FILE", help="Go on from this file, and save to it. It is made if missing.")
]


def detect(
    stories: Stories,
    method: Method = None,
    settings: Settings = None,
    language: Language = None,
    background: Background = None,
    state: State = None,
    top: Annotated[
        int | None, Option(min=1, metavar="N", help="How many events or storylines the table shows.", show_default="15")
    ] = None,
    names: Annotated[bool, Option("--names", help="Add the name that each story's event had on its arrival.")] = False,
    out: Out = None,
    events: Annotated[
        Path | None, Option(metavar="FILE", help="Write a row for each event: is it new or growing?")
    ] = None,
    report: Report = None,
    form: Format = None,
    columns: Columns = None,
    dates: Dates = None,
    encoding: Encoding = None,
    plugins: Plugins = None,
) -> None:
    """Group news stories into events."""
    _load_libraries()
    layout = layout_options(columns, dates, encoding)
    outputs = {"--out": out, "--events": events, "--report": report}
    check_outputs(stories, [background, state, *(plugins or ())], outputs, layout, top, form)
    options: dict[str, Any] = layout | {
        "method": method,
        "set": settings or (),
        "language": language,
        "background": background,
        "state": state,
        "names": names,
    }
    if stories == "-":
        return stream_rows(tdtlab.detect_live(sys.stdin.buffer, **options), out, form)
    output = tdtlab.detect(stories, top=top or 15, **options)
    if events:
        output.write_events(events)
        say(f"Wrote {events}")
    write_output(output, out, report, form)


def track(
    stories: Stories,
    seeds: Annotated[
        Path | None, Option(metavar="FILE", help="Rows of topic and id, or of topic and text or keywords.")
    ] = None,
    keywords: Annotated[
        list[str] | None,
        Option(metavar="[TOPIC=]QUERY", help='A topic from words, "a phrase", prefix*, OR and -word. Repeatable.'),
    ] = None,
    method: Method = None,
    settings: Settings = None,
    language: Language = None,
    background: Background = None,
    state: State = None,
    retire: Annotated[
        list[str] | None, Option(metavar="TOPIC", help="Stop tracking one of the state's topics.")
    ] = None,
    retire_seed: Annotated[list[str] | None, Option(metavar="ID", help="Take a seed out of its topics.")] = None,
    everything: Annotated[bool, Option("--all", help="Give a row for the rejected stories too.")] = False,
    strictness: Annotated[float, Option(min=0, help="0 misses little. 1 or 2 gives fewer false alarms.")] = 0,
    top: Annotated[int | None, Option(min=1, metavar="N", help="Keep each topic's best N.")] = None,
    explain: Annotated[bool, Option("--explain", help="Add the terms that drove each match.")] = False,
    out: Out = None,
    report: Report = None,
    form: Format = None,
    columns: Columns = None,
    dates: Dates = None,
    encoding: Encoding = None,
    plugins: Plugins = None,
) -> None:
    """Follow topics through news stories, from example stories or keywords."""
    _load_libraries()
    layout = layout_options(columns, dates, encoding)
    check_outputs(
        stories, [seeds, background, state, *(plugins or ())], {"--out": out, "--report": report}, layout, top, form
    )
    words_by_topic: dict[str, str] = {}
    for argument in keywords or ():
        topic, equals, words = argument.partition("=")
        if not topic.strip() or (equals and not words.strip()):
            raise InputError(f"--keywords is '{argument}', but should be QUERY or TOPIC=QUERY")
        words_by_topic[topic.strip()] = f"{words_by_topic.get(topic.strip(), '')} {words or topic}"
    options: dict[str, Any] = layout | {
        "keywords": words_by_topic,
        "method": method,
        "set": settings or (),
        "language": language,
        "background": background,
        "state": state,
        "retire": retire or (),
        "retire_seeds": retire_seed or (),
        "all": everything,
        "strictness": strictness,
        "explain": explain,
    }
    if stories == "-":
        return stream_rows(tdtlab.track_live(sys.stdin.buffer, seeds, **options), out, form)
    write_output(tdtlab.track(stories, seeds, top=top, **options), out, report, form)


def _load_libraries() -> None:
    """Hide their many lasting objects from the garbage collector, which would search them again and at exit.

    Encoders load later and are not hidden, or some of their libraries would report leaks at exit.
    """
    gc.disable()
    import tdtlab.news.api  # noqa: F401

    gc.freeze()
    gc.enable()
