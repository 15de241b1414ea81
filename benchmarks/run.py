"""Time tdtlab beside the baseline and TextClust, and print Markdown tables. docs/results/speed.md gives the method."""

import argparse
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

from measuring import Best, Measured, baseline, best_of, command, job

WINDOW = ["window_stories=2000"]
METHODS: dict[str, tuple[str, str, list[str]]] = {
    "limsi": ("track", "limsi", []),
    "limsi, adaptive": ("track", "limsi", ["adaptation.steps=3"]),
    **{name: ("track", name, []) for name in ("inquery-static", "inquery-adaptive", "cosine", "rocchio")},
    **{name: ("track", name, []) for name in ("normalised-lr", "contrast", "evidence")},
    **{name: ("detect", name, WINDOW) for name in ("single-link", "average-link", "complete-link", "centroid")},
    "nearest-neighbour": ("detect", "nearest-neighbour", WINDOW),
    **{name: ("detect", name, []) for name in ("nearest-event", "storylines")},
}
Rows = Iterator[list[str]]


class Bench:
    """Each suite yields a header and then rows."""

    def __init__(self, folder: Path, sources: list[str], methods: list[str], repeats: int, shrink: int) -> None:
        self.folder, self.sources, self.methods, self.repeats, self.shrink = folder, sources, methods, repeats, shrink
        self.warm_up = self.generated(300, 100, 5, seed=1)

    def generated(self, stories: int, words: int = 500, labelled_events: int = 0, seed: int = 0) -> str:
        stories = max(300, stories // self.shrink)
        path = self.folder / f"generated-{stories}x{words}-{labelled_events}-{seed}.jsonl"
        if not Path(f"{path}.seeds.csv").exists():
            job("prepare", path=str(path), stories=stories, words=words, labelled_events=labelled_events, seed=seed)
        return str(path)

    @cache  # noqa: B019
    def streams(self) -> dict[str, str]:
        if not self.sources:
            shapes = {"articles": (12_000, 500), "short": (30_000, 10), "small": (500, 500)}
            return {name: self.generated(*shape) for name, shape in shapes.items()}
        paths = [str(self.folder / f"given-{number}.jsonl") for number in range(len(self.sources))]
        for source, path in zip(self.sources, paths, strict=True):
            job("prepare", path=path, source=source)
        return {Path(source).name: path for source, path in zip(self.sources, paths, strict=True)}

    def in_turns(self, runs: dict[Any, Callable[[], Measured]]) -> dict[Any, Best]:
        """The runs take turns, so that a slow spell of the machine falls on all that are compared."""
        rounds = [{name: run() for name, run in runs.items()} for _ in range(self.repeats)]
        return {name: best_of([each[name] for each in rounds]) for name in runs}

    def best(self, run: Callable[[], Measured]) -> Best:
        return best_of([run() for _ in range(self.repeats)])

    def timed(self, name: str, path: str, **arguments: Any) -> Best:
        return self.best(partial(job, name, path=path, **{"warm_up": self.warm_up} | arguments))

    def as_command(self, path: str, task: str, method: str, settings: list[str]) -> Measured:
        seeds = ["--seeds", f"{path}.seeds.csv"] * (task == "track")
        options = [f"--set={setting}" for setting in settings]
        return command(task, path, "--method", method, *seeds, *options, "--format", "table")

    def suite_methods(self) -> Rows:
        yield ["Stories", "Work", "API, s", "x baseline", "Command, s", "x baseline", "MB"]
        for name, path in self.streams().items():
            runs: dict[Any, Callable[[], Measured]] = {
                task: partial(baseline, task, path) for task in ("analyse", "track", "detect")
            }
            runs["analysis"] = partial(job, "analyse", path=path, warm_up=self.warm_up)
            for label in self.methods:
                task, method, settings = METHODS[label]
                runs[label, "API"] = partial(
                    job, task, path=path, warm_up=self.warm_up, method=method, settings=settings
                )
                runs[label, "command"] = partial(self.as_command, path, task, method, settings)
            best = self.in_turns(runs)
            for task in ("analyse", "track", "detect"):
                inside, whole, memory = best[task]
                yield [name, f"baseline {task}", f"{inside:.2f}", "1", f"{whole:.2f}", "1", f"{memory:.0f}"]
            inside, _, memory = best["analysis"]
            yield [name, "analysis", f"{inside:.2f}", f"{best['analyse'].inside / inside:.1f}", "", "", f"{memory:.0f}"]
            for label in self.methods:
                theirs, inside = best[METHODS[label][0]], best[label, "API"].inside
                _, whole, memory = best[label, "command"]
                ratios = f"{theirs.inside / inside:.1f}", f"{theirs.whole / whole:.1f}"
                yield [name, label, f"{inside:.2f}", ratios[0], f"{whole:.2f}", ratios[1], f"{memory:.0f}"]
            inside = job("textclust", path=path, warm_up=self.warm_up, stories=2000).figure()
            yield [name, "TextClust", f"{inside:.1f}", f"{best['detect'].inside / inside:.2f}", "", "", ""]

    def suite_readers(self) -> Rows:
        yield ["Format", "Seconds", "MB"]
        path = next(iter(self.streams().values()))
        for suffix in ("jsonl", "jsonl.gz", "json", "csv", "parquet", "xlsx", "sgml"):
            for each in (path, self.warm_up):
                job("convert", path=each, suffix=suffix)
            seconds, _, memory = self.timed("read", f"{path}.{suffix}", warm_up=f"{self.warm_up}.{suffix}")
            yield [suffix, f"{seconds:.2f}", f"{memory:.0f}"]

    def suite_state(self) -> Rows:
        yield ["Work", "Command, s", "x no state", "State, MB"]
        streams, state = list(self.streams().values()), self.folder / "timed.state"
        out = "--out", self.folder / "rows.jsonl"
        many = f"{streams[-1]}.many.csv"
        job("write_seeds", path=streams[-1], seeds=many, topics=1000)
        cases = {
            "detect, the first stream": ["detect", streams[0]],
            "track 1,000 topics, the last stream": ["track", streams[-1], "--seeds", many],
        }

        def with_state(arguments: list[str]) -> Measured:
            state.unlink(missing_ok=True)
            return command(*arguments, "--state", state, *out)

        for label, arguments in cases.items():
            best = self.in_turns({"plain": partial(command, *arguments, *out), "kept": partial(with_state, arguments)})
            plain, kept = best["plain"].whole, best["kept"].whole
            yield [label, f"{kept:.2f}", f"{kept / plain:.1f}", f"{state.stat().st_size / 1e6:.0f}"]

    def suite_experiments(self) -> Rows:
        yield ["Work", "Seconds", "MB"]
        path = self.generated(12_000, 500, 100)
        one = {"method": "single-link", "window_stories": 2000}
        grid = one | {
            "theta": {"tune": {"from": 0.05, "to": 0.5, "step": 0.05}},
            "beta": {"tune": [step / 10_000 for step in range(10)]},
        }
        detection = {"task": "detection", "splits": {"dev": {"from": "2030-01-01"}}, "split": "dev"}
        centroid = detection | {"systems": {"grid": grid | {"method": "centroid"}}}
        thetas = {"tune": {"from": 0.03, "to": 0.3, "step": 0.03}}
        both_thetas = {"method": "storylines", "theta": thetas, "storyline_theta": thetas}
        tracking = {"task": "tracking", "systems": {"LIMSI": "limsi", "Cosine": "cosine"}}
        cases: dict[str, dict[str, Any]] = {
            "single link, scored": {"keys": detection | {"systems": {"one": one}}},
            "100 points of theta and beta": {"keys": detection | {"systems": {"grid": grid}}},
            "centroid, scored": {"keys": detection | {"systems": {"one": one | {"method": "centroid"}}}},
            "that grid for centroid": {"keys": centroid},
            "storylines, scored": {"keys": detection | {"systems": {"one": "storylines"}}},
            "100 points of its two thetas": {"keys": detection | {"systems": {"grid": both_thetas}}},
            "two trackers, 100 topics, scored": {"keys": tracking},
            "the same with run folder and report": {"keys": tracking, "report": True},
        }
        for label, arguments in cases.items():
            seconds, _, memory = self.timed("experiment", path, **arguments)
            yield [label, f"{seconds:.2f}", f"{memory:.0f}"]
        trials, few = str(self.folder / "trials.tsv"), str(self.folder / "few-trials.tsv")
        job("write_trials", path=trials, trials=1_000_000 // self.shrink)
        job("write_trials", path=few, trials=1000)
        seconds, _, memory = self.timed("score", trials, warm_up=few)
        yield [f"scoring a file of {1_000_000 // self.shrink:,} trials", f"{seconds:.2f}", f"{memory:.0f}"]

    def suite_scale(self) -> Rows:
        yield ["Work", "Command, s", "MB"]
        for stories in (100_000, 1_000_000):
            measured = self.as_command(self.generated(stories), *METHODS["storylines"])
            label = f"storylines, {stories // self.shrink:,} articles"
            yield [label, f"{measured.whole:.1f}", f"{measured.megabytes:.0f}"]
        keys = {"task": "tracking", "corpus": self.generated(400_000, 300, 250), "systems": {"Cosine": "cosine"}}
        (self.folder / "tdt5.yaml").write_text(json.dumps(keys), "utf-8")
        measured = command("run", self.folder / "tdt5.yaml", "--no-cache", "--out", self.folder / "tdt5")
        label = f"tracking 250 topics in {400_000 // self.shrink:,} stories, with DET curves and report"
        yield [label, f"{measured.whole:.1f}", f"{measured.megabytes:.0f}"]

    def suite_live(self) -> Rows:
        yield [f"One story after {100_000 // self.shrink:,}", "Median, ms", "99th percentile, ms"]
        path = self.generated(101_000, 300)
        for label in ("single-link", "storylines", "cosine", "evidence"):
            task, method, settings = METHODS[label]
            timed = max(20, 1000 // self.shrink)
            measured = job("live", path=path, task=task, method=method, settings=settings, timed_stories=timed)
            yield [label, *(f"{1000 * measured.figure(name):.2f}" for name in ("median", "slow"))]

    def suite_startup(self) -> Rows:
        yield ["Command", "Seconds"]
        (self.folder / "slip.yaml").write_text("task: tracking\ncorpsu: epimine\n", "utf-8")
        cases = {
            "tdtlab --help": partial(command, "--help"),
            "reporting a YAML error": partial(command, "run", self.folder / "slip.yaml", status=2),
            "tdtlab detect, 300 stories": partial(self.as_command, self.warm_up, *METHODS["storylines"]),
        }
        for label, run in cases.items():
            run()
            yield [label, f"{self.best(run)[1]:.2f}"]


def print_table(rows: Iterable[list[str]]) -> None:
    for number, row in enumerate(rows):
        print("| " + " | ".join(row) + " |" + ("\n|" + "---|" * len(row)) * (number == 0), flush=True)
    print()


def main() -> None:
    suites = [name.removeprefix("suite_") for name in vars(Bench) if name.startswith("suite_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stories", nargs="*", help="data sets or files (default: generated streams)")
    parser.add_argument("--suite", action="append", choices=suites, help="repeatable (default: all)")
    parser.add_argument("--method", action="append", choices=METHODS, help="repeatable (default: all)")
    parser.add_argument("--repeats", type=int, default=3, help="the best of this many runs counts")
    parser.add_argument("--shrink", type=int, default=1, help="make generated streams this many times smaller")
    parser.add_argument("--folder", type=Path, help="keep generated streams here (about 5 GB with the scale suite)")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (given.folder or Path(scratch)).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        bench = Bench(folder, given.stories, given.method or list(METHODS), given.repeats, given.shrink)
        for suite in given.suite or suites:
            print_table(getattr(bench, f"suite_{suite}")())


if __name__ == "__main__":
    main()
