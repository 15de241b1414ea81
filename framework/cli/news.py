"""Commands for users' own news: detect, track and feedback."""

import sys
from collections.abc import Generator
from contextlib import closing, nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import tdtlab
from tdtlab.cli.options import Columns, Dates, Encoding, Plugins, Settings, layout_options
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
        int | None, Option(min=1, metavar="N", help="How many events or storylines the table shows.", show_default="15")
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
    layout = layout_options(columns, dates, encoding)
    outputs = {"--out": out, "--events": events, "--report": report}
    _check_outputs(stories, [background, state, *(plugins or ())], outputs, layout, top, form)
    options: dict[str, Any] = layout | {
        "method": method,
        "set": settings or (),
        "language": language,
        "background": background,
        "state": state,
    }
    if stories == "-":
        return _stream(tdtlab.detect_live(sys.stdin.buffer, **options), out, form)
    output = tdtlab.detect(stories, top=top or 15, **options)
    if events:
        output.write_events(events)
    _write_output(output, out, report, form)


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
    layout = layout_options(columns, dates, encoding)
    _check_outputs(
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
        return _stream(tdtlab.track_live(sys.stdin.buffer, seeds, **options), out, form)
    _write_output(tdtlab.track(stories, seeds, top=top, **options), out, report, form)


def feedback(
    state: Annotated[Path, Argument(help="The state file of `tdtlab track`.")],
    topic: str,
    confirm: Annotated[list[str] | None, Option(metavar="ID", help="This story is on the topic. Repeatable.")] = None,
    reject: Annotated[list[str] | None, Option(metavar="ID", help="This story is not. Repeatable.")] = None,
    plugins: Plugins = None,
) -> None:
    """Confirm or reject stories, so that a tracked topic learns from them."""
    tdtlab.feedback(state, topic, confirm=confirm or (), reject=reject or ())


def _check_outputs(
    stories: str,
    other_inputs: list[Any],
    outputs: dict[str, Path | None],
    layout: dict[str, Any],
    top: int | None,
    form: str | None,
) -> None:
    """Before any work, refuse outputs that cannot be written or that would replace an input."""
    from tdtlab.corpus import destinations
    from tdtlab.corpus.spec import Layout
    from tdtlab.report.row_files import ROW_FORMATS, format_of

    piped = stories == "-"
    if form not in {None, "table", *ROW_FORMATS}:
        raise InputError(unknown("--format", form, ["table", *ROW_FORMATS]))
    for option, value in (outputs | {"--top": top, "--format table": form == "table"}).items():
        if piped and value and option != "--out":
            raise InputError(
                f"{option} needs all the stories, but standard input is answered as it arrives. Give a file"
            )
    taken = destinations.paths_among(None if piped else stories, *other_inputs)
    destinations.refuse_redirection(sys.stdout, [*taken, sys.stdin] if piped else taken, "standard output")
    for option, path in outputs.items():
        if not path:
            continue
        if option != "--report":
            format_of(path)
        elif path.suffix.lower() != ".html":
            raise InputError(f"--report {path}: the page's name should end in .html")
        destinations.refuse_replacing(path, taken, f"{option} {path}")
        destinations.refuse_replacing_news(path, Layout.checked(layout), f"{option} {path}")
        taken.append(path)
        if piped:
            destinations.refuse_redirection(sys.stdin, [path], "standard input")


def _write_output(output: Output, out: Path | None, report: Path | None, form: str | None) -> None:
    from tdtlab.report.row_files import RowWriter

    for path in filter(None, (out, report)):
        output.write(path)
        say(f"Wrote {path}")
    if form == "table" or (not form and sys.stdout.isatty()):
        show(output.table())
    elif form or not out:
        RowWriter(sys.stdout.buffer, form or "jsonl", output.columns).write(output)
        sys.stdout.buffer.flush()


def _stream(rows: Generator[dict[str, Any]], out: Path | None, form: str | None) -> None:
    """Write each row as it comes. The file is opened at the first, so a refused command leaves an old one alone."""
    from tdtlab.report.row_files import RowWriter, format_of

    with closing(rows):
        first, unwritten = list(islice(rows, 1)), 0
        if out:
            out.parent.mkdir(parents=True, exist_ok=True)
        with out.open("wb") if out else nullcontext(sys.stdout.buffer) as file:
            writer = RowWriter(file, format_of(out), for_excel=True) if out else RowWriter(file, form or "jsonl")
            for row in chain(first, rows):
                try:
                    writer.write([row])
                except InputError as error:
                    warn(f"Skipped: {error}")
                    unwritten += 1
                file.flush()
    if unwritten:
        raise InputError(f"{unwritten:,} of the rows could not be written")
