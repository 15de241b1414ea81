"""Methods as classes and instances, wrapped in one another, and reading what else a story has."""

import pickle
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas
import pytest

import tdtlab
from tdtlab.detectors import SingleLink, Storylines
from tdtlab.news.state.store import Store
from tdtlab.trackers import Contrast, Cosine, Dfo, Evidence, InqueryStatic, Limsi

from helpers import demo_records, write

pytestmark = pytest.mark.usefixtures("own_plugins")
NEWS, SEEDS = demo_records(), {"ferry": ["invented-01"]}
BASE = {"task": "tracking", "corpus": "demo"}


class Strict(Cosine):
    threshold = 0.2


class Sum(tdtlab.Tracker):
    parts: list[tdtlab.Tracker] = tdtlab.Parameter(["contrast", "cosine"], "The trackers to add up.")

    def train(self, training):
        for part in self.parts:
            part.train(training)

    def score(self, stories):
        return sum(tdtlab.run_tracker(part, stories).scores for part in self.parts)


class ByVector(tdtlab.Tracker):
    def train(self, training):
        self.centre = np.mean(np.array(training.on_topic.column("vector"), float), axis=0)
        assert all(isinstance(vector, np.ndarray) for vector in training.off_topic.column("vector"))

    def score(self, stories):
        return [float(np.dot(story.columns["vector"], self.centre)) for story in stories]


def assigned():
    tracker = Cosine()
    tracker.threshold = 0.2
    return tracker


def scores(method, stories=NEWS, seeds=SEEDS, **options):
    return [row["score"] for row in tdtlab.track(stories, seeds, method=method, all=True, **options)]


@pytest.mark.parametrize(
    "method", [Cosine(threshold=0.2), Strict, Strict(), assigned(), {"method": Cosine, "threshold": 0.2}], ids=str
)
def test_an_object_works_wherever_a_name_does(method):
    rows = list(tdtlab.track(NEWS, SEEDS, method="cosine", set={"threshold": 0.2}))
    assert rows != list(tdtlab.track(NEWS, SEEDS, method="cosine"))
    assert list(tdtlab.track(NEWS, SEEDS, method=method)) == rows == list(tdtlab.track_live(NEWS, SEEDS, method=method))
    results = tdtlab.run(BASE | {"systems": {"Name": {"method": "cosine", "threshold": 0.2}, "Object": method}}, jobs=2)
    assert results.value("Object", "cost") == results.value("Name", "cost")
    assert results.entry("Object").parameters == results.entry("Name").parameters


def test_an_instance_is_never_trained_and_its_parameters_can_be_overridden():
    detector = SingleLink(theta=0.1)
    before = dict(vars(detector))
    assert list(tdtlab.detect(NEWS, method=detector, set={"theta": 0.2})) == list(
        tdtlab.detect(NEWS, method=SingleLink(theta=0.2))
    )
    results = tdtlab.run(BASE | {"task": "detection", "systems": {"A": detector}}, set={"systems.A.query_size": 5})
    assert [results.entry("A").parameters[name] for name in ("theta", "query_size")] == [0.1, 5]
    assert vars(detector) == before


def test_an_assigned_default_is_still_a_parameter():
    class Wrong(Limsi):
        topic_weight = 2

    assert (Strict().threshold, Strict(threshold="0.4").threshold, "threshold" in Strict.decision_parameters()) == (
        0.2,
        0.4,
        True,
    )
    with pytest.raises(tdtlab.InputError, match="topic_weight: found 2, but it should be less than 1"):
        Wrong()


@pytest.mark.parametrize("method", [SingleLink(), SingleLink, 3, object])
def test_the_wrong_kind_of_object_is_named(method):
    with pytest.raises(tdtlab.InputError, match="but expected a Tracker"):
        tdtlab.track(NEWS, SEEDS, method=method)
    with pytest.raises(tdtlab.InputError, match=r"systems.A.method: .* but expected a Tracker"):
        tdtlab.run(BASE | {"systems": {"A": method}})


def test_a_run_of_built_in_instances_is_cached_and_can_be_run_again_from_its_folder(new_home, capsys):
    results = tdtlab.run(BASE | {"systems": {"A": InqueryStatic(learner=Dfo(ratios=[2]), query_size=9)}}, out="out")
    assert tdtlab.run("out/experiment.yaml").to_csv() == results.to_csv()
    assert "Running: 1 job, 1 from the cache" in capsys.readouterr().err


def test_a_state_goes_on_with_the_same_object_and_refuses_another():
    first = scores(Strict(stemming=False), NEWS[:30], state="s.db")
    tdtlab.feedback("s.db", "ferry", reject="invented-02", method=Strict)
    assert first + scores(Strict, NEWS[30:], state="s.db") == scores(Strict(stemming=False))
    with pytest.raises(tdtlab.InputError, match="started with stemming false, and cannot go on with true"):
        scores(Strict(stemming=True), state="s.db")
    with pytest.raises(tdtlab.InputError, match="started with the method Strict, and cannot go on with cosine"):
        scores(Cosine(), state="s.db")


def test_a_parameter_that_is_any_object_is_never_cached_or_stored():
    source = """
        from typing import Any
        import tdtlab
        @tdtlab.register("scaled")
        class Scaled(tdtlab.trackers.Cosine):
            scale: Any = tdtlab.Parameter(None, "A function.")
            def score(self, stories):
                return self.scale(super().score(stories))
    """
    base = BASE | {"plugins": write("scaled.py", source)}
    runs = [
        tdtlab.run(base | {"systems": {"A": {"method": "scaled", "scale": scale}}}, out="out")
        for scale in (lambda x: x, lambda x: -x)
    ]
    assert np.array_equal(runs[0].entries[0].outcome.scores, -runs[1].entries[0].outcome.scores)
    with pytest.raises(tdtlab.InputError, match="must be plain data"):
        scores("scaled", set={"scale": abs}, state="s.db")


@pytest.mark.parametrize(
    "parts",
    [
        [Evidence(), Contrast()],
        [Contrast(), Cosine()],
        [Contrast(), Contrast(name_weight=0)],
        [InqueryStatic(multiword=True), Limsi()],
    ],
    ids=str,
)
def test_wrapped_methods_answer_as_they_do_alone(parts):
    expected = np.sum([scores(part) for part in parts], axis=0).tolist()
    assert scores(Sum(parts=parts)) == expected
    assert scores(Sum(parts=parts), NEWS[:30], state="s.db") + scores(Sum, NEWS[30:], state="s.db") == expected
    tdtlab.check(Sum(parts=parts))


def test_a_wrapped_method_is_not_silently_shown_other_blocks_than_it_asks_for():
    class Undeclared(Cosine):
        def train(self, training):
            Contrast().train(training)

    class Unstemmed(Cosine):
        stemming = False

    assert scores(Sum(parts=[Unstemmed])) == scores(Unstemmed) != scores(Cosine)
    with pytest.raises(tdtlab.InputError, match=r"language: .* ask for french and german"):
        Sum(parts=[Limsi(language="fr")], language="de")
    assert "make it a parameter of that one" in tdtlab.run(BASE | {"systems": {"A": Undeclared}}).failures[0]


def with_vectors(seed):
    random = np.random.default_rng(seed)
    return [record | {"vector": random.random(3, np.float32)} for record in NEWS]


def test_columns_reach_a_method_in_a_batch_a_feed_and_a_replayed_state(monkeypatch):
    news = with_vectors(0)
    seeds = [{"topic": "t", "text": "from elsewhere", "vector": [1, 2, 3]}]
    expected = pytest.approx([float(record["vector"] @ [1, 2, 3]) for record in news])
    assert scores(ByVector, pandas.DataFrame(news), seeds, background=news[:5]) == expected
    assert [row["score"] for row in tdtlab.track_live(news, seeds, method=ByVector, all=True)] == expected
    assert (
        scores(ByVector, news[:30], seeds, state="s.db") + scores(ByVector, news[30:], None, state="s.db") == expected
    )
    late = scores(ByVector, [news[0] | {"id": "again"}], {"old": ["invented-05"]}, state="s.db")[1]
    assert late == pytest.approx(float(news[0]["vector"] @ news[4]["vector"]))


def test_a_built_in_methods_state_holds_no_other_columns():
    tdtlab.track([record | {"note": "confidential"} for record in NEWS], SEEDS, state="s.db")
    store = Store(Path("s.db"))
    assert (len(store.stories(range(62))), any(story.extra for story in store.stories(range(62)))) == (62, False)
    store.close()
    assert b"confidential" not in Path("s.db").read_bytes()


def test_a_changed_column_is_not_answered_from_the_cache(capsys):
    source = """
        import tdtlab
        @tdtlab.register("first")
        class First(tdtlab.trackers.Clock):
            def score(self, stories):
                return [vector[0] for vector in stories.column("vector")]
    """
    experiment = BASE | {"plugins": write("first.py", source), "systems": {"A": "first"}}
    costs = [tdtlab.run(experiment | {"corpus": with_vectors(seed)}).entry("A").outcome.scores[0] for seed in (0, 1, 0)]
    assert (costs[0] == costs[2] != costs[1], capsys.readouterr().err.count("Running: 1 job, 1 from")) == (True, 1)
    assert "has an unknown column 'vector'" in tdtlab.run(experiment).failures[0]


def test_columns_that_may_hold_labels_are_withheld():
    record = {"text": "word", "Gold": "secret", "topic": "secret", "Event ID": "secret", "label": "secret", "url": "u"}
    stream = tdtlab.analyse([record], columns={"topics": "Gold"})
    assert [dict(story.columns) for story in stream] == [{"url": "u"}]
    assert b"secret" not in pickle.dumps(stream)


def test_a_tracker_is_told_its_topics_name():
    class ByName(tdtlab.Tracker):
        def train(self, training):
            self.word = training.topic.partition("-")[0]

        def score(self, stories):
            return [float(self.word in text.lower()) for text in stories.texts]

    assert all(
        "ferry" in str(NEWS[int(row["id"][-2:]) - 1]).lower() for row in tdtlab.track(NEWS, SEEDS, method=ByName)
    )
    assert any(scores(ByName))
    results = tdtlab.run(BASE | {"systems": {"A": ByName}})
    assert results.measurement(results.entry("A"), "miss").by_topic["measles"] < 0.5


def test_an_encoder_may_be_a_class_or_a_name():
    @tdtlab.register("by-length")
    class ByLength(tdtlab.Encoder):
        def embed(self, texts):
            return [[len(text) % 7, len(text) % 3, 1] for text in texts]

    rows = list(tdtlab.detect(NEWS, method=Storylines(encoder=ByLength)))
    assert list(tdtlab.detect(NEWS, set={"encoder": "by-length"})) == rows != list(tdtlab.detect(NEWS))
    assert (
        list(tdtlab.detect(NEWS[:30], set={"encoder": "by-length"}, state="s.db"))
        + list(tdtlab.detect(NEWS[30:], state="s.db"))
        == rows
    )


def test_topics_do_not_share_a_model_that_is_a_parameter():
    class Remembers(tdtlab.Tracker):
        model: Any = tdtlab.Parameter(SimpleNamespace(), "Fitted in place.")

        def train(self, training):
            self.model.words = {word for story in training.on_topic for word in story.counts}

        def score(self, stories):
            return [len(self.model.words & story.counts.keys()) for story in stories]

    tdtlab.check(Remembers)
    tdtlab.check(Remembers(model=SimpleNamespace()))


def test_settings_that_a_copy_would_lose_are_not_lost_silently(capsys):
    class OwnInit(Cosine):
        def __init__(self, k=1.0, **parameters):
            super().__init__(**parameters)
            self.k = k

    class Misspelt(Cosine):
        treshold = 0.9

    with pytest.raises(tdtlab.InputError, match=r"OwnInit.__init__ takes k, .* tdtlab.Parameter"):
        scores(OwnInit(k=5))
    scores(Misspelt)
    assert "no parameter 'treshold', so assigning it sets none. Did you mean 'threshold'?" in capsys.readouterr().err
