"""An experiment prints no figure that is stale, tuned under other settings, or unlike its neighbour."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score

import tdtlab

from helpers import DEMO_NEWS, command, demo_records, random_news, write, write_jsonl

BASE = {"task": "tracking", "corpus": DEMO_NEWS}
BY_TOPIC = {"splits": {"dev": {"topics": ["ferry-grounding", "varn-flood", "bank-hack", "measles"]}, "test": {}}}
pytestmark = pytest.mark.usefixtures("own_plugins")


def labelled(count):
    return [
        record | {"topics": [word[:2] for word in record["text"].split() if word[0] == "t"][:1]}
        for record in random_news(6, count)
    ]


class Overlap(tdtlab.Tracker):
    def train(self, training):
        self.words = {word for story in training.on_topic for word in story.counts}

    def score(self, stories):
        return np.array([len(self.words & story.counts.keys()) / (1 + len(story.counts)) for story in stories])


def test_automatic_statistics_are_the_same_on_dev_and_test():
    periods = {"dev": {"before": "2030-01-25"}, "test": {"from": "2030-01-25"}}
    systems = {name: {"method": "limsi", "threshold": "tune", "statistics": name} for name in ("auto", "incremental")}
    systems |= {"untuned": "limsi", "fixed": {"method": "limsi", "statistics": "fixed"}}
    results = tdtlab.run(
        BASE | {"corpus": write_jsonl("n.jsonl", labelled(200)), "splits": periods, "systems": systems}
    )
    auto, incremental, untuned, fixed = (entry.outcome.scores.tolist() for entry in results.entries)
    assert auto == incremental == untuned != fixed
    assert "automatic statistics are incremental" in " ".join(str(results).split())


@pytest.mark.parametrize("objective", ["precision", "miss", "story-miss", "false-alarm", "cost"])
def test_the_objective_decides_a_swept_threshold(objective):
    def best_on_dev(threshold):
        system = {"method": "clock", "threshold": threshold}
        more = {"split": "dev", "objective": objective, "systems": {"A": system}}
        return tdtlab.run(BASE | BY_TOPIC | more).value("A", objective)

    scores = tdtlab.run(BASE | BY_TOPIC | {"split": "dev", "systems": {"A": "clock"}}).entry("A").outcome.scores
    assert best_on_dev("tune") == pytest.approx(best_on_dev({"tune": [-99, *np.unique(scores)]}))


def test_every_nt_of_a_table_has_the_same_trials():
    experiment = BASE | {"corpus": write_jsonl("n.jsonl", labelled(150)), "systems": {"A": "cosine"}}
    results = tdtlab.run(experiment | {"conditions": {"nt": [1, 4, 8, 16]}})
    assert len({entry.outcome.stories.tobytes() for entry in results.entries}) == 1
    assert "different trials" not in str(results)
    assert "different trials" in str(tdtlab.run(experiment | {"conditions": {"candidates": [4, 16]}}))


def test_nmi_counts_the_stories_that_bcubed_counts():
    """The split's one topic is found whole, but shares its cluster with another topic."""
    rows = [{"text": text, "topics": topic} for text, topic in zip("aaaabbcc", "xxyyzzww", strict=True)]
    experiment = {"task": "detection", "corpus": write_jsonl("n.jsonl", rows)}
    experiment["systems"] = {"A": {"method": "nearest-neighbour", "stopping": False}}
    part = tdtlab.run(experiment | {"splits": {"test": {"topics": ["x"]}}})
    assert (part.value("A", "bcubed-precision"), part.value("A", "nmi")) == (0.5, pytest.approx(0.5**0.5))
    assert "count every labelled story" in " ".join(str(part).split())
    usual = normalized_mutual_info_score(list("xxyyzzww"), list("aaaabbcc"), average_method="geometric")
    assert tdtlab.run(experiment).value("A", "nmi") == pytest.approx(usual)


class ByBlock(Overlap):
    def score(self, stories):
        return super().score(stories) / (super().score(stories).max() + 0.01)


class Peeks(Overlap):
    def train(self, training):
        super().train(training)
        self.size = len(training.on_topic.shared(lambda block: block)[0])

    def score(self, stories):
        return super().score(stories) * self.size


class Random(Overlap):
    def score(self, stories):
        return np.random.default_rng().random(len(stories))


class Halves(tdtlab.Detector):
    def detect(self, stories):
        return (stories.lengths > stories.lengths.mean()).astype(int), np.zeros(len(stories))


class Centred(tdtlab.Context):
    key = "centred"

    def observe(self, stories, *, arriving):
        return {"length": stories.lengths - stories.lengths.mean()}


class ByContext(Overlap):
    def context(self):
        return Centred()

    def score(self, stories):
        return stories.context("length")


@pytest.mark.parametrize(
    ("plugin", "marked"),
    [(Overlap, False), (Random, False), (ByBlock, True), (Peeks, True), (Halves, True), (ByContext, True)],
)
def test_a_plugin_that_reads_the_future_is_marked(plugin, marked):
    tdtlab.register("mine")(plugin)
    task = "detection" if plugin is Halves else "tracking"
    results = tdtlab.run(BASE | {"task": task, "systems": {"A": "mine"}})
    assert (results.failures, "§" in str(results), "looks-ahead" in results.to_csv()) == ([], marked, marked)


class WronglyMarked(Overlap):
    longest: int = tdtlab.Parameter(9, "Longer terms are ignored.", at_least=1, decides=True)

    def train(self, training):
        super().train(training)
        self.words = {word for word in self.words if len(word) <= self.longest}


def test_an_integer_that_does_more_than_decide_fails_the_check_and_is_still_tuned_rightly():
    with pytest.raises(AssertionError, match="`decides` parameters: with longest="):
        tdtlab.check(WronglyMarked)
    tdtlab.register("mine")(WronglyMarked)
    systems = {str(size): {"method": "mine", "longest": size} for size in (3, 5, 9)}
    results = tdtlab.run(
        BASE
        | BY_TOPIC
        | {"split": "dev", "systems": systems | {"A": {"method": "mine", "longest": {"tune": [3, 5, 9]}}}}
    )
    assert results.entry("A").tuning.values == [results.value(name, "min-cost") for name in systems]


@pytest.mark.parametrize("bounds", [{}, {"at_least": 0}])
def test_a_tracker_that_learns_by_its_threshold_is_tuned_as_it_is_tested(bounds):
    @tdtlab.register("mine")
    class Adapts(Overlap):
        threshold: float = tdtlab.Parameter(0.3, "Accepts, and learns.", decides=True, **bounds)

        def score(self, stories):
            scores = []
            for story in stories:
                scores.append(len(self.words & story.counts.keys()) / (1 + len(story.counts)))
                self.words |= story.counts.keys() if scores[-1] > self.threshold else set()
            return scores

    system = {"method": "mine", "threshold": "tune"}
    results = tdtlab.run(BASE | BY_TOPIC | {"split": "dev", "objective": "cost", "systems": {"A": system}})
    assert results.entry("A").tuning.values == [results.value("A", "cost")]


PLUGIN = """
    import os, pathlib, sys
    import numpy, tdtlab
    sys.path.insert(0, str(pathlib.Path(__file__).with_name("lib")))
    import scale_helper

    AT_IMPORT = float(pathlib.Path(__file__).with_name("at-import.txt").read_text())

    @tdtlab.register("scaled")
    class Scaled(tdtlab.Tracker):
        path: str = tdtlab.Parameter("", "A file of one number.")
        output: str = tdtlab.Parameter("wide", "Not a path.")
        index: str = tdtlab.Parameter("flat", "Nor this.")

        def train(self, training):
            import lazy_helper
            parts = [numpy.loadtxt(each) for each in (self.path, *pathlib.Path("more").glob("*.txt"))]
            self.scale = scale_helper.SCALE + lazy_helper.SCALE + AT_IMPORT + sum(parts)
            self.scale += float(os.environ.get("MY_SCALE", 0))
            with open("calls.log", "a") as log:
                log.write("trained")

        def score(self, stories):
            return [self.scale] * len(stories)
"""
FILES = {
    "code/lib/scale_helper.py": "SCALE = {}",
    "code/lib/lazy_helper.py": "SCALE = {}",
    "code/at-import.txt": "{}",
    "number.txt": "{}",
    "more/a.txt": "{}",
}
SYSTEM = {"method": "scaled", "path": "number.txt", "output": "narrow", "index": "tree"}
EXPERIMENT = BASE | {"corpus": str(DEMO_NEWS), "plugins": "code/mine.py", "systems": {"A": SYSTEM}}


@pytest.fixture
def plugin_files(new_home, monkeypatch):
    monkeypatch.setattr("sys.path", list(sys.path))
    write("code/mine.py", PLUGIN)
    for name, text in FILES.items():
        write(name, text.format(0))


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_result_is_reused_until_anything_that_the_plugin_read_changes(plugin_files, monkeypatch, jobs):
    def score():
        return tdtlab.run(EXPERIMENT, jobs=jobs).entry("A").outcome.scores[0]

    assert score() == 0
    calls = Path("calls.log").read_bytes()
    assert (score(), Path("calls.log").read_bytes()) == (0, calls)
    for changed, (name, text) in enumerate((FILES | {"more/b.txt": "{}"}).items(), 1):
        write(name, text.format(1))
        assert score() == changed
    monkeypatch.setenv("MY_SCALE", "10")
    assert score() == 16


def test_and_so_from_one_command_to_the_next(plugin_files):
    write("e.yaml", json.dumps(EXPERIMENT))
    program = "import tdtlab; print(tdtlab.run('e.yaml').entry('A').outcome.scores[0])"
    found = []
    for scale in (0, None, 1):
        if scale is not None:
            write("code/lib/scale_helper.py", f"SCALE = {scale}")
        _, out, err = command("-c", program, program=[sys.executable])
        found.append((float(out), "Running: 1 job, 1 from the cache" in err))
    assert found == [(0, False), (0, True), (1, False)]


def test_parameters_named_like_paths_are_left_alone(plugin_files):
    results = tdtlab.run(EXPERIMENT)
    assert results.provenance["experiment"]["systems"]["A"] == SYSTEM


def test_plugin_files_are_named_before_any_of_them_runs(cli):
    write("first.py", "import sys, beside\nprint('RAN', file=sys.stderr)")
    write("beside.py", "")
    write("second.py", "")
    write("e.yaml", f"task: tracking\ncorpus: {DEMO_NEWS}\nplugins: [first.py, second.py]\nsystems: {{A: nonesuch}}")
    named = cli("run", "e.yaml").err.partition("RAN")
    assert named[1]
    assert all(name in named[0] for name in ("first.py", "beside.py", "second.py"))


def test_two_plugin_files_of_one_name_are_refused(cli):
    code, _, err = cli("methods", "--plugin", write("a/mine.py", ""), "--plugin", write("b/mine.py", ""))
    assert (code, "have the same name" in err) == (2, True)


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
@pytest.mark.parametrize("column", ["topics", "label", "cluster", "topic"])
def test_the_rows_of_detect_and_track_are_scored(kind, column):
    news = [{column if key == "topics" else key: value for key, value in each.items()} for each in demo_records()]
    tdtlab.detect(news).write(f"events.{kind}")
    results = tdtlab.run(BASE | {"task": "detection", "systems": {"A": "storylines"}})
    assert tdtlab.score(f"events.{kind}").to_dict()["bcubed_f1"] == pytest.approx(results.value("A", "bcubed-f1"))

    seeds = {"measles": [record["id"] for record in news if record[column] == ["measles"]][:4]}
    tdtlab.track(news, seeds, all=True).write(f"trials.{kind}")
    results = tdtlab.run(BASE | {"splits": {"test": {"topics": "measles"}}, "systems": {"A": "evidence"}})
    card = tdtlab.score(f"trials.{kind}").to_dict()
    assert card["topic_weighted"]["actual"]["norm_cost"] == pytest.approx(results.value("A", "cost"))
    tdtlab.track(news, seeds).write(f"matches.{kind}")
    with pytest.raises(tdtlab.InputError, match="only matches"):
        tdtlab.score(f"matches.{kind}")


@pytest.mark.parametrize(
    ("first", "second", "read"),
    [
        ("1,234", "900", None),
        ("1,234", "0.5", None),
        ("1.234", "0,5", None),
        ("1,234", "0,5", 1.234),
        ("1.234", "9", 1.234),
    ],
)
def test_a_score_with_an_unclear_comma_is_refused(first, second, read):
    path = write("t.csv", f"topic;story;truth;decision;score\na;1;yes;yes;{first}\na;2;no;no;{second}")
    if read:
        assert tdtlab.score(path).outcome.scores[0] == read
    else:
        with pytest.raises(tdtlab.InputError, match=r"line 2.*between thousands"):
            tdtlab.score(path)


def test_spaces_in_a_header_are_not_taken_for_its_separator():
    path = write("t.csv", "topic ,story ,truth ,decision ,score \na,1,yes,yes,0.9\na,2,no,no,0.1")
    assert list(tdtlab.score(path).outcome.scores) == [0.9, 0.1]


def test_rows_cut_by_top_are_not_scored():
    tdtlab.track(demo_records(), keywords={"measles": "measles", "bank-hack": "bank"}, all=True, top=20).write("t.csv")
    with pytest.raises(tdtlab.InputError, match="only some trials"):
        tdtlab.score("t.csv")
