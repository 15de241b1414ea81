"""Batches of stories, in memory and on disk."""

import pandas

import tdtlab

from helpers import DEMO_NEWS, demo_records

NEWS = demo_records()


def test_frames_in_and_out():
    frame = tdtlab.detect(pandas.DataFrame(NEWS)).to_frame()
    assert frame["cluster"].tolist() == [row["cluster"] for row in tdtlab.detect(DEMO_NEWS)]
    assert "text" not in frame


def test_text_set_aside_on_disk_changes_nothing(monkeypatch):
    expected = tdtlab.detect(NEWS[::-1])
    monkeypatch.setattr("tdtlab.corpus.spool._TEXT_IN_MEMORY", 1000)
    monkeypatch.setattr("tdtlab.news.batch._PIECE_STORIES", 7)
    found = tdtlab.detect(NEWS[::-1])
    assert not found.batch.corpus.stories[0].text
    assert (list(found), found.events()) == (list(expected), expected.events())
