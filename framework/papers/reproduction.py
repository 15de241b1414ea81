"""Running the papers' exhibits, on LDC's corpora where they are given and otherwise on the open sets."""

import os
import shlex
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from tdtlab.corpus.ldc.release import Release
from tdtlab.corpus.loading import load_corpus, locate
from tdtlab.corpus.model import Corpus
from tdtlab.corpus.times import read_period
from tdtlab.errors import InputError, unknown
from tdtlab.messages import say
from tdtlab.papers.exhibits import Exhibit, ExhibitSpec, Reproduction
from tdtlab.registry import DATASETS
from tdtlab.report.owned_files import check_writable, replacing_files
from tdtlab.runner.api import shipped
from tdtlab.runner.executing.cache import Cache
from tdtlab.runner.executing.execution import Execution
from tdtlab.runner.executing.inputs import InputStore
from tdtlab.runner.executing.workers import start_workers
from tdtlab.runner.planning.plan import Plan
from tdtlab.settings.parameters import SettingError
from tdtlab.settings.yaml_document import Document

_OPEN = "open"


def reproduce(
    *which: str,
    corpus: str | os.PathLike[str] | Sequence[str] | Mapping[str, Any] = (),
    out: str | os.PathLike[str] | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Reproduction:
    """Remake the papers' tables and figures, and test their claims.

    Args:
        *which: "limsi", "umass", or single exhibits such as "limsi/table-3". The default is all.
        corpus: Folders of LDC releases, or a mapping of roles (tdt1, tdt2, tdt3, idf, expansion) to paths, or an
            open data set to use alone. The default is the open sets, which are downloaded.
        out: Where to write the page and each exhibit's files.
        jobs: The number of processes, or -1 for one on each core.
        scheduler: The address of a Dask cluster to run on.

    >>> tdtlab.reproduce("limsi/table-9")
    Traceback (most recent call last):
    tdtlab.errors.InputError: unknown paper or exhibit 'limsi/table-9'. Did you mean ...
    """
    papers = Document.read(shipped()["tracking"].with_name("papers.yaml")).data
    names = _chosen(
        which, [f"{paper}/{exhibit}" for paper, about in papers["papers"].items() for exhibit in about["exhibits"]]
    )
    if isinstance(corpus, Mapping):
        corpus = [f"{role}={os.fspath(path)}" for role, path in corpus.items()]
    arguments = [os.fspath(corpus)] if isinstance(corpus, str | os.PathLike) else list(map(os.fspath, corpus))
    roles = _roles(arguments, papers)
    if out is not None:
        check_writable(Path(out), ["report.html", "claims.csv", "claims.md"])

    exhibits = []
    library: dict[str, Corpus] = {}
    with closing(start_workers(jobs, scheduler)) as workers:
        for number, name in enumerate(names, 1):
            say(f"[{number}/{len(names)}] {name}")
            document = Document.read(shipped()[name])
            spec = ExhibitSpec.checked(document.data["exhibit"])
            paper = papers["papers"][name.partition("/")[0]]
            licensed, substitutes = _choose_data(document, spec, paper, roles)
            workers.inputs = InputStore()
            try:
                results = Execution(Plan(name, document, Path()), workers, Cache(True), library).results()
            except SettingError as error:
                raise InputError(f"{name}: {error}") from None
            command = shlex.join(
                ["tdtlab", "reproduce", name, *(word for argument in arguments for word in ("--corpus", argument))]
            )
            exhibits.append(Exhibit(name, paper["citation"], spec, results, command, licensed, substitutes))
    reproduction = Reproduction(exhibits)
    if out is not None:
        with replacing_files(Path(out)) as staging:
            reproduction.write(staging)
        say(f"Wrote {Path(out, 'report.html')}")
    return reproduction


def _chosen(which: Sequence[str], names: list[str]) -> list[str]:
    allowed = {*names, *(name.partition("/")[0] for name in names)}
    for wanted in which:
        if wanted not in allowed:
            raise InputError(unknown("paper or exhibit", wanted, allowed))
    return [name for name in names if not which or name in which or name.partition("/")[0] in which]


def _roles(arguments: list[str], papers: dict[str, Any]) -> dict[str, list[str]]:
    """Each role's paths. A folder with no role takes those of the releases whose dates it covers."""
    roles: dict[str, list[str]] = {}
    for argument in arguments:
        role, equals, path = argument.partition("=")
        if equals and not os.path.exists(argument):  # noqa: PTH110
            if role.lower() not in (known := [*papers["releases"], *papers["substitutes"]]):
                raise InputError(f"--corpus {argument}: {unknown('role', role, known)}")
            roles.setdefault(role.lower(), []).append(locate(path))
        elif (path := locate(argument)) in DATASETS:
            roles.setdefault(_OPEN, []).append(path)
        else:
            release = Release.found_in(Path(path))
            covered = [name for name, period in papers["releases"].items() if release.covers(*read_period(*period))]
            if not covered:
                load_corpus(path)  # an empty folder has its own, fuller message
                raise InputError(
                    f"{argument} holds none of LDC's {', '.join(papers['releases'])}. To run an exhibit on your own, "
                    "copy its experiment.yaml, and give it `corpus` and `splits`"
                )
            for name in covered:
                roles.setdefault(name, []).append(path)
    return roles


def _choose_data(
    document: Document, spec: ExhibitSpec, paper: dict[str, Any], roles: dict[str, list[str]]
) -> tuple[bool, list[str]]:
    """Point the experiment at its data. Returns whether that is LDC's, and what stands in for the paper's."""
    if paper["release"] not in roles:
        if _OPEN in roles:
            document.override({"corpus": roles[_OPEN]})
        note = f"No {paper['release'].upper()} was given, so {paper['name']}'s exhibits use the open sets."
        return False, [note] if roles.keys() - {_OPEN} else []
    corpora, notes = {}, []
    for name, choices in paper["corpora"].items():
        # The first choice whose roles are all given.
        choice = dict(
            next(option for option in choices if all(role in roles or role in DATASETS for role in option["path"]))
        )
        if "note" in choice:
            notes.append(choice.pop("note"))
        corpora[name] = choice | {
            "path": list(dict.fromkeys(path for role in choice["path"] for path in roles.get(role, [role])))
        }
    document.override({"corpora": corpora} | paper["settings"] | spec.licensed)
    return True, notes
