"""Commands for users' own news: detect, track and feedback."""

import sys
from collections.abc import Generator
from contextlib import closing, nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import tdtlab
from tdtlab.cli.options import Columns, Dates, Encoding, Plugins, Settings, layout_options, load_plugins
from tdtlab.cli.output import show
from tdtlab.errors import InputError, unknown
from tdtlab.messages import say, warn

if TYPE_CHECKING:
    from tdtlab.news.output import Output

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
Out = Annotated[Path | None, Option(metavar="FILE", help="Write the rows here, as .jsonl, .csv or .tsv.")]
Format = Annotated[
    str | None,
    Option(
        "--format", metavar="table|jsonl|csv|tsv", help="What to print.", show_default="table on a terminal, else jsonl"
    ),
]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Write a timeline page.")]


def detect(
    stories: Stories,
    method: Method = None,
    settings: Settings = None,
    language: Language = None,
    background: Background = None,
    state: State = None,
    top: Annotated[
        int | None, Option(min=1, metavar="N", help="How many events the table shows.", show_default="15")
    ] = None,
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
    outputs, layout = {"--out": out, "--events": events, "--report": report}, layout_options(columns, dates, encoding)
    _check_options(stories, outputs, top, form)
    _protect_inputs(stories, [background, state, *(plugins or ())], outputs, layout)
    load_plugins(plugins)
    options = _method_options(method, settings, language, background, state) | layout
    if stories == "-":
        return _stream(tdtlab.detect_live(sys.stdin.buffer, **options), out, form)
    found = tdtlab.detect(stories, top=top or 15, **options)
    if events:
        found.write_events(events)
    _finish(found, out, report, form)


def track(
    stories: Stories,
    seeds: Annotated[
        Path | None, Option(metavar="FILE", help="Rows of topic and id, or of topic and text or keywords.")
    ] = None,
    keywords: Annotated[
        list[str] | None, Option(metavar="[TOPIC=]WORDS", help="A topic from a few words. Repeatable.")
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
    outputs, layout = {"--out": out, "--report": report}, layout_options(columns, dates, encoding)
    _check_options(stories, outputs, top, form)
    _protect_inputs(stories, [seeds, background, state, *(plugins or ())], outputs, layout)
    load_plugins(plugins)
    words: dict[str, str] = {}
    for topic, equals, given in (each.partition("=") for each in keywords or ()):
        if not topic.strip() or (equals and not given.strip()):
            raise InputError(f"--keywords is '{topic}{equals}{given}', but should be WORDS or TOPIC=WORDS")
        words[topic.strip()] = f"{words.get(topic.strip(), '')} {given or topic}"
    options = _method_options(method, settings, language, background, state) | layout
    options |= {"keywords": words, "retire": retire or (), "retire_seeds": retire_seed or ()}
    options |= {"all": everything, "strictness": strictness, "explain": explain}
    if stories == "-":
        return _stream(tdtlab.track_live(sys.stdin.buffer, seeds, **options), out, form)
    _finish(tdtlab.track(stories, seeds, top=top, **options), out, report, form)


def feedback(
    state: Annotated[Path, Argument(help="The state file of `tdtlab track`.")],
    topic: str,
    confirm: Annotated[list[str] | None, Option(metavar="ID", help="This story is on the topic. Repeatable.")] = None,
    reject: Annotated[list[str] | None, Option(metavar="ID", help="This story is not. Repeatable.")] = None,
    plugins: Plugins = None,
) -> None:
    """Confirm or reject stories, so that a tracked topic learns from them."""
    load_plugins(plugins)
    tdtlab.feedback(state, topic, confirm=confirm or (), reject=reject or ())


def _method_options(
    method: str | None, settings: list[str] | None, language: str | None, background: str | None, state: Path | None
) -> dict[str, Any]:
    return {"method": method, "set": settings or (), "language": language, "background": background, "state": state}


def _check_options(stories: str, outputs: dict[str, Path | None], top: int | None, form: str | None) -> None:
    from tdtlab.report.row_files import ROW_FORMATS, format_of

    if form not in {None, "table", *ROW_FORMATS}:
        raise InputError(unknown("--format", form, ["table", *ROW_FORMATS]))
    for option, given in (outputs | {"--out": None, "--top": top, "--format table": form == "table"}).items():
        if given and stories == "-":
            raise InputError(
                f"{option} needs all the stories, but standard input is answered as it arrives. Give a file"
            )
    for option, path in outputs.items():
        if path and option != "--report":
            format_of(path)
        elif path and path.suffix.lower() != ".html":
            raise InputError(f"--report {path}: the page's name should end in .html")


def _protect_inputs(stories: str, others: list[Any], outputs: dict[str, Path | None], layout: dict[str, Any]) -> None:
    from tdtlab.corpus import destinations
    from tdtlab.corpus.spec import Layout

    taken = destinations.paths_among(None if stories == "-" else stories, *others)
    destinations.refuse_redirection(sys.stdout, [*taken, *([sys.stdin] if stories == "-" else [])], "standard output")
    for option, path in outputs.items():
        if path:
            destinations.refuse_replacing(path, taken, f"{option} {path}")
            destinations.refuse_replacing_news(path, Layout.checked(layout), f"{option} {path}")
            taken.append(path)
        if path and stories == "-":
            destinations.refuse_redirection(sys.stdin, [path], "standard input")


def _finish(found: "Output", out: Path | None, report: Path | None, form: str | None) -> None:
    from tdtlab.report.row_files import RowWriter

    for path in filter(None, (out, report)):
        found.write(path)
        say(f"Wrote {path}")
    form = form or ("table" if sys.stdout.isatty() else "" if out else "jsonl")
    if form == "table":
        show(found.table())
    elif form:
        RowWriter(sys.stdout.buffer, form, found.columns).write(found)
        sys.stdout.buffer.flush()


def _stream(rows: Generator[dict[str, Any], None, None], out: Path | None, form: str | None) -> None:
    """A file is opened only once there is a row for it, so that a refused command leaves an old one alone."""
    from tdtlab.report.row_files import RowWriter, byte_order_mark, format_of

    with closing(rows):
        first, unwritten = list(islice(rows, 1)), 0
        if out:
            out.parent.mkdir(parents=True, exist_ok=True)
        with out.open("wb") if out else nullcontext(sys.stdout.buffer) as file:
            kind = format_of(out) if out else form or "jsonl"
            file.write(byte_order_mark(kind) if out else b"")
            writer = RowWriter(file, kind)
            for row in chain(first, rows):
                try:
                    writer.write([row])
                except InputError as error:
                    warn(f"Skipped: {error}")
                    unwritten += 1
                file.flush()
    if unwritten:
        raise InputError(f"{unwritten:,} of the rows could not be written")
