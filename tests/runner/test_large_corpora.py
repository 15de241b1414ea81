"""A very large corpus waits on disk, which must change no result."""

import pickle
import tempfile

import numpy as np
import pytest

import tdtlab
from tdtlab.corpus.loading import read_large_corpus
from tdtlab.corpus.spec import Condition, CorpusSpec
from tdtlab.spilling import release_pages, spilled

from helpers import DEMO_NEWS


@pytest.fixture
def all_is_large(monkeypatch):
    def lower_the_limits():
        monkeypatch.setattr("tdtlab.corpus.spool._TEXT_IN_MEMORY", 1000)
        monkeypatch.setattr("tdtlab.spilling._LARGE", 1)
        monkeypatch.setattr("tdtlab.text.block_data.MOST_ENTRIES_INDEXED", 500)

    return lower_the_limits


@pytest.mark.parametrize(
    ("keys", "options"),
    [
        ({"task": "tracking", "systems": {"A": "evidence", "B": {"method": "inquery-static", "multiword": True}}}, {}),
        ({"task": "tracking", "systems": {"A": "cosine"}}, {"jobs": 2}),
        ({"task": "tracking", "systems": {"A": "cosine"}, "conditions": {"keywords": True}}, {}),
        ({"task": "tracking", "systems": {"A": "cosine"}, "conditions": {"transcripts": "asr"}}, {}),
        ({"task": "detection", "systems": {"A": "storylines"}}, {}),
    ],
)
def test_results_are_the_same_on_disk(all_is_large, keys, options):
    def run():
        results = tdtlab.run({"corpus": DEMO_NEWS} | keys, cache=False, explain=True, **options)
        assert not results.failures
        return results.to_frame("scores").to_csv(), [(entry.details, entry.stream.digest) for entry in results.entries]

    in_memory = run()
    all_is_large()
    assert run() == in_memory


def test_stories_on_disk_have_their_text_however_they_are_reached(all_is_large):
    stories = tdtlab.load_corpus(DEMO_NEWS).stories
    all_is_large()
    corpus = read_large_corpus(CorpusSpec.checked({"path": [DEMO_NEWS]}), Condition(), "news")
    assert not any(story.text for story in corpus.headers)
    assert list(corpus.stories) == stories
    assert (corpus.stories[-1], corpus.stories[3:9]) == (stories[-1], stories[3:9])
    assert list(corpus.take([2, 7]).stories) == [stories[2], stories[7]]
    assert pickle.loads(pickle.dumps(corpus)).stories == stories


def test_a_spilled_array_keeps_its_values_when_its_memory_is_given_back(all_is_large):
    all_is_large()
    array = np.arange(30_000).reshape(-1, 3)
    on_disk = spilled(array)
    release_pages()
    assert not np.shares_memory(on_disk, array)
    assert np.array_equal(on_disk, array)


def test_an_array_stays_in_memory_if_no_file_can_be_written(all_is_large, monkeypatch, tmp_path):
    all_is_large()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    array = np.arange(10)
    assert spilled(array) is array


def test_text_that_cannot_be_set_aside_says_where_it_was_to_go(all_is_large, monkeypatch, tmp_path):
    all_is_large()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    with pytest.raises(OSError, match=r"absent .* Set TMPDIR"):
        tdtlab.run({"task": "tracking", "corpus": DEMO_NEWS, "systems": {"A": "cosine"}})
