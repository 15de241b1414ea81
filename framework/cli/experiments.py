"""Commands for researchers: demo, run, score and methods."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import tdtlab
from tdtlab.cli.options import Jobs, Plugins, Scheduler, Settings
from tdtlab.cli.output import exit_on, show, show_results
from tdtlab.messages import printable_json, say, warn

Systems = Annotated[list[str] | None, Option(metavar="NAME", help="Write only this system. Repeatable.")]

_EXHIBITS_IN_FULL = 3
"""With more, each set's verdicts would push the summary off the screen. The page has them."""


def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where the run folders go.")] = Path("runs/demo"),
) -> None:
    """Compare the methods on a small invented news stream, offline."""
    for results in tdtlab.demo(out=out):
        show_results(results)
        print()
    say("Next, on real news: tdtlab run tracking")


def run(
    experiment: Annotated[
        str, Argument(help="A YAML file, or the name of a shipped experiment or of a folder of them.")
    ],
    settings: Settings = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The run folder.", show_default="runs/NAME")] = None,
    cache: Annotated[bool, Option(help="Reuse finished work.")] = True,
) -> None:
    """Run an experiment: print its table and write a run folder."""
    from tdtlab.runner.api import shipped

    folder, problems = out or Path("runs", Path(experiment).stem), []
    group = [name for name in shipped() if name.startswith(f"{experiment}/") and not Path(experiment).is_file()]
    for name in group or [experiment]:
        run_folder = folder / Path(name).name if group else folder
        results = tdtlab.run(name, set=settings or (), out=run_folder, jobs=jobs, scheduler=scheduler, cache=cache)
        if results.entries:
            show(results.table())
            if group:
                print()
        problems += [*results.failures, *results.misses]
    exit_on(problems)


def compare(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Run folders.")],
    baseline: Annotated[list[str] | None, Option(metavar="SYSTEM", help="Test against this one. Repeatable.")] = None,
    measure: Annotated[list[str] | None, Option(metavar="NAME", help="Show this measure. Repeatable.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write the comparison as a run folder.")] = None,
    plugins: Plugins = None,
) -> None:
    """Put the systems of finished runs side by side."""
    show_results(tdtlab.compare(*runs, baseline=baseline or (), measures=measure or (), out=out))


def score(
    file: Annotated[
        Path, Argument(help="Columns topic, story, truth, decision and score; or story, topic and cluster.")
    ],
    as_json: Annotated[bool, Option("--json", help="Print JSON, with the DET curves.")] = False,
    costs: Annotated[str, Option(help="tdt3, tdt2, or CMISS,CFA,PTARGET.")] = "tdt3",
    topics: Annotated[bool, Option("--topics", help="Add each topic's figures.")] = False,
    corpus: Annotated[Path | None, Option(metavar="PATH", help="For NIST system output: the LDC corpus.")] = None,
    index: Annotated[
        Path | None, Option(metavar="FILE", help="For NIST system output: its index or control file.")
    ] = None,
) -> None:
    """Score any system's output by NIST's rules."""
    try:
        c_miss, c_fa, p_target = map(float, costs.split(","))
        constants: str | tuple[float, float, float] = (c_miss, c_fa, p_target)
    except ValueError:
        constants = costs
    card = tdtlab.score(file, constants, corpus=corpus, index=index)
    if as_json:
        import orjson

        figures = card.to_dict() | ({"topics": card.topic_rows()} if topics else {})
        print(printable_json(orjson.dumps(figures, option=orjson.OPT_INDENT_2).decode()))
        for note in card.notes:
            warn(note)
        return
    show(card.table())
    if topics:
        print()
        show(card.topic_table())


def nist(
    run: Annotated[Path, Argument(help="A run folder of an LDC corpus.")],
    out: Annotated[Path, Option(metavar="DIR", help="Gets a folder for each system and condition.")],
    system: Systems = None,
) -> None:
    """Write a run's results as NIST system output."""
    tdtlab.write_nist(run, out, systems=system or ())


def trec(
    run: Annotated[Path, Argument(help="A run folder.")],
    out: Annotated[Path, Option(metavar="DIR", help="Gets qrels and runs for each system and condition.")],
    system: Systems = None,
) -> None:
    """Write a run's results as TREC runs and qrels."""
    tdtlab.write_trec(run, out, systems=system or ())


def reproduce(
    which: Annotated[
        list[str] | None, Argument(metavar="[limsi|umass|EXHIBIT]...", help="By default, everything.")
    ] = None,
    corpus: Annotated[
        list[str] | None,
        Option(
            metavar="[ROLE=]NAME_OR_PATH",
            help="An LDC folder, or one open set. Roles: tdt1, tdt2, tdt3, idf, expansion.",
        ),
    ] = None,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where the page goes.")] = Path("runs/reproduce"),
) -> None:
    """Remake the tables and figures of both papers, and test their claims."""
    reproduction = tdtlab.reproduce(*(which or ()), corpus=corpus or (), out=out, jobs=jobs, scheduler=scheduler)
    if len(reproduction.exhibits) == 1:
        show(reproduction.exhibits[0].results.table())
        print()
    show(reproduction.summary())
    if len(reproduction.exhibits) <= _EXHIBITS_IN_FULL:
        print()
        show(reproduction.table())
    exit_on(reproduction.failures)


def methods(
    name: Annotated[str | None, Argument(help="A method to describe.")] = None,
    plugins: Plugins = None,
    check: Annotated[bool, Option("--check", help="Put the method through the plugin checks.")] = False,
    corpus: Annotated[str | None, Option(metavar="STORIES", help="Run the checks on these stories.")] = None,
) -> None:
    """List the trackers, detectors and learners, or one's parameters."""
    from tdtlab.plugins.catalogue import explanation

    if check or corpus:
        for method in [name] if name else [row[0].text for row in tdtlab.methods().rows]:
            tdtlab.check(method, corpus=corpus)
            print(f"{method} passes the checks")
        return
    if name:
        print(f"{name}: {explanation(name)}\n")
    show(tdtlab.methods(name))
