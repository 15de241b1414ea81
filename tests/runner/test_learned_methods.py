"""A method with learned weights is marked on its training stories, and follows its file of weights."""

from pathlib import Path

import tdtlab
from tdtlab.corpus.fingerprints import sample_fingerprints
from tdtlab.detectors import Periods
from tdtlab.runner.executing import execution

from helpers import demo_records, random_news, write


class Learned(Periods):
    def trained_on(self):
        return frozenset(sample_fingerprints(tdtlab.load_corpus("demo")))


class Wrapper(tdtlab.Detector):
    inner: tdtlab.Detector = tdtlab.Parameter("periods", "The detector that does the work.")

    def detect(self, stories):
        return self.inner.detect(stories)


def run(stories, systems, out=None, **keys):
    experiment = {"task": "detection", "corpora": {"mine": {"path": stories}}, "corpus": "mine", "systems": systems}
    return tdtlab.run(experiment | keys, out=out)


def test_rows_on_training_stories_are_marked_everywhere():
    renamed = [record | {"id": f"mine-{row}"} for row, record in enumerate(demo_records()[20:])]
    results = run(renamed, {"A": Learned(), "B": Wrapper(inner=Learned()), "C": Wrapper()}, out="run")
    assert [entry.signs for entry in results.entries] == ["¶", "¶", ""]
    assert "¶ trained on these stories, so optimistic." in str(tdtlab.compare("run"))
    assert r"\textsuperscript{\P{}}" in results.table().latex()
    assert "trained on these stories" in Path("run/report.html").read_text(encoding="utf-8")


def test_noise_does_not_hide_them_and_other_stories_are_unmarked():
    noise = {"conditions": {"transcripts": "asr"}, "simulation": {"broadcast_share": 1, "word_error_rate": 0.9}}
    assert run("demo", {"A": Learned()}, **noise).entries[0].signs == "†¶"
    others = [record | {"topics": record["text"][:1] or "t"} for record in random_news(0, 40)]
    assert run(others, {"A": Learned()}).entries[0].signs == ""


def test_other_methods_pay_nothing(monkeypatch):
    monkeypatch.setattr(execution, "story_lengths", lambda corpus: 1 / 0)
    assert run("demo", {"A": "periods"}).entries[0].signs == ""


def test_the_cache_and_the_snapshot_follow_the_digest(monkeypatch, capsys):
    monkeypatch.setattr(Periods, "digest", property(lambda _: Path("weights").read_text(encoding="utf-8")))
    reused = []
    for weights in ("one", "one", "two"):
        write("weights", weights)
        run("demo", {"A": {"method": "periods", "size": 11}})
        tdtlab.detect("demo", method="periods", state="s.db")
        notices = capsys.readouterr().err
        reused.append(("from the cache" in notices, "Replaying" not in notices))
    assert reused[1:] == [(True, True), (False, False)]
    assert Wrapper().digest == "two"
