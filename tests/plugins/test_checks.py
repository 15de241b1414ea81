import itertools

import numpy as np
import pytest

import tdtlab
from tdtlab.plugins.checks import CheckFailed
from tdtlab.registry import METHODS


@pytest.mark.parametrize("name", [name for registry in METHODS for name in registry.names()])
def test_every_registered_plugin_passes_exactly(name):
    tdtlab.check(name, tolerance=0)


class Sound(tdtlab.Tracker):
    def train(self, training):
        self.words = {word for story in training.on_topic for word in story.counts}

    def score(self, stories):
        return [len(self.words & story.counts.keys()) / (1 + len(story.counts)) for story in stories]


class NormalisesByTheBlock(Sound):
    def score(self, stories):
        return np.array(super().score(stories)) / (1 + stories.lengths.sum())


class UsesTheVocabularySize(Sound):
    def score(self, stories):
        return np.array(super().score(stories)) / stories.term_limit


class ForgetsBetweenBlocks(Sound):
    def score(self, stories):
        return np.cumsum(super().score(stories))


class SharesWordsBetweenTopics(Sound):
    def train(self, training):
        super().train(training)
        SharesWordsBetweenTopics.latest = self.words

    def score(self, stories):
        self.words = self.latest
        return super().score(stories)


class DividesByLength(Sound):
    def score(self, stories):
        return [1 / length if length else float("nan") for length in stories.lengths]


class SkipsEmptyStories(Sound):
    def score(self, stories):
        return [1.0 for story in stories if story.counts]


class Unseeded(Sound):
    draws = itertools.count()

    def score(self, stories):
        return [next(self.draws) for _ in stories]


class LearnsFromItsThreshold(Sound):
    def score(self, stories):
        return np.array(super().score(stories)) - self.threshold


class RestartsEachBlock(tdtlab.Detector):
    def detect(self, stories):
        return list(range(len(stories))), [0.0] * len(stories)


class NegativeLearner(tdtlab.Learner):
    def learn(self, weights, beliefs, on_topic):
        return -weights


def test_a_plain_python_tracker_passes():
    tdtlab.check(Sound)


@pytest.mark.parametrize(
    ("plugin", "words"),
    [
        (NormalisesByTheBlock, "later stories never change"),
        (UsesTheVocabularySize, "later stories never change"),
        (ForgetsBetweenBlocks, "any cut into blocks"),
        (SharesWordsBetweenTopics, "independent"),
        (DividesByLength, "must be finite"),
        (SkipsEmptyStories, "not one score each"),
        (Unseeded, "repeat exactly"),
        (LearnsFromItsThreshold, "`decides` parameters"),
        (RestartsEachBlock, "any cut into blocks"),
        (NegativeLearner, "none negative"),
    ],
)
def test_each_fault_is_caught(plugin, words):
    with pytest.raises(CheckFailed, match=words):
        tdtlab.check(plugin)


def test_names_are_unique_and_near_ones_are_suggested(cli):
    with pytest.raises(tdtlab.InputError, match="'limsi' is already taken"):
        tdtlab.register("limsi")(Sound)
    assert "Did you mean 'single-link'" in cli("methods", "singlelink").err


def test_methods_lists_plugins_and_parameters(cli):
    listing = cli("methods").out
    assert all(name in listing for registry in METHODS for name in registry.names())
    assert "adaptation.steps" in cli("methods", "limsi").out


def test_a_failure_points_to_the_line():
    class Raises(Sound):
        def score(self, stories):
            return [1 / len(story.counts) for story in stories]

    line = Raises.score.__code__.co_firstlineno
    with pytest.raises(CheckFailed, match=rf"ZeroDivisionError: .* \(test_checks.py, line {line + 1}\)"):
        tdtlab.check(Raises)
    line = ForgetsBetweenBlocks.score.__code__.co_firstlineno
    with pytest.raises(CheckFailed, match=rf"the story 'invented-\d+' got .* `score` in test_checks.py, line {line}\)"):
        tdtlab.check(ForgetsBetweenBlocks, corpus="demo")


def test_the_checks_run_on_a_users_own_file(cli):
    assert cli("methods", "contrast", "--check", "--corpus", "demo").out == "contrast passes the checks\n"
    with pytest.raises(tdtlab.InputError, match="over 13 stories"):
        tdtlab.check(Sound, corpus=["too", "few"])


def test_a_method_may_be_given_as_an_experiment_gives_it():
    tdtlab.check({"method": "cosine", "threshold": 0.3})
    with pytest.raises(tdtlab.InputError, match="treshold"):
        tdtlab.check({"method": "cosine", "treshold": 0.3})
