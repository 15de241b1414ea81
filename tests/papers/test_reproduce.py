import random
from pathlib import Path

import numpy as np
import pytest

import tdtlab
from tdtlab.corpus.simulation import recognised, simulated
from tdtlab.corpus.spec import Condition, Simulation
from tdtlab.papers.claims import INCONCLUSIVE, NO_VERDICT, NOT_SEEN, SEEN, Claim, judge
from tdtlab.runner.api import shipped
from tdtlab.scoring.significance import Interval

from helpers import DEMO_NEWS, random_texts
from invented_ldc import invent, write_release


@pytest.mark.parametrize(
    ("expect", "published", "interval", "verdict"),
    [
        ("lower", 0.49, (0.4, 0.9), SEEN),
        ("lower", 0.49, (0.75, 0.9), NOT_SEEN),
        ("lower", 0.49, (0.6, 1.1), INCONCLUSIVE),
        ("lower", None, (0.98, 0.99), SEEN),
        ("lower", None, (1, 1), NOT_SEEN),
        ("higher", 4, (1.5, 1.9), NOT_SEEN),
        ("higher", 4, (1.5, 2.1), SEEN),
        ("similar", None, (0.95, 1.05), SEEN),
        ("similar", None, (0.8, 1.05), INCONCLUSIVE),
        ("similar", None, (1.2, 1.5), NOT_SEEN),
    ],
)
def test_verdicts(expect, published, interval, verdict):
    claim = Claim(says="", measure="cost", system="A", against={}, expect=expect, published=published)
    assert judge(claim, Interval(*interval)) == verdict


def edit_distance(one, other):
    row = list(range(len(other) + 1))
    for at, word in enumerate(one, 1):
        previous, row = row, [at]
        for place, heard in enumerate(other):
            row.append(min(previous[place] + (word != heard), previous[place + 1] + 1, row[-1] + 1))
    return row[-1]


def test_recognition_errors_have_the_stated_rate_and_fall_on_rare_names():
    draw = random.Random(0)
    texts = [f"The {text}, Name{draw.randrange(300)} rare{draw.randrange(300)}." for text in random_texts(0, 600)]
    heard = recognised(texts, 0.25, np.random.default_rng(0))
    said = [text.lower().replace(",", "").replace(".", "").split() for text in texts]
    errors = sum(edit_distance(words, text.split()) for words, text in zip(said, heard, strict=True))
    assert errors / sum(map(len, said)) == pytest.approx(0.25, abs=0.02)
    common, name, rare = (
        np.mean([words[at] in text.split() for words, text in zip(said, heard, strict=True)]) for at in (0, -2, -1)
    )
    assert common > rare > name
    assert all(text == text.lower() and "," not in text for text in heard)


def test_simulated_boundaries_keep_every_word_and_show_no_later_time():
    news = tdtlab.load_corpus(DEMO_NEWS)
    first, again, other = (
        simulated(news, Condition(boundaries="automatic"), Simulation(seed=seed)) for seed in (0, 0, 1)
    )
    assert first.digest == again.digest != other.digest
    units = first.segments.stories
    assert [word for unit in units for word in unit.full_text.split()] == [
        word for story in news.stories for word in story.full_text.split()
    ]
    assert (np.diff(first.segmentation.indptr) > 1).any()
    stories = np.repeat(np.arange(len(news)), np.diff(first.segmentation.indptr))
    assert all(
        units[unit].time >= news.stories[story].time
        for story, unit in zip(stories, first.segmentation.unit, strict=True)
    )
    assert not any(unit.topics for unit in units)


def test_any_experiment_can_simulate_and_is_marked():
    conditions = {"transcripts": ["manual", "asr"], "medium": ["all", "newswire", "broadcast"]}
    results = tdtlab.run(
        {"task": "tracking", "corpus": DEMO_NEWS, "systems": {"A": "cosine"}, "conditions": conditions}
    )
    assert [entry.signs for entry in results.entries] == ["", *"†" * 5]
    whole, *parts = (len(entry.outcome.scores) for entry in results.entries[3:])
    assert whole == sum(parts)
    assert "word_error_rate: 0.25" in " ".join(str(results).split())


def test_one_exhibit_on_an_open_set(real_data, cli, open_page):
    code, out, _ = cli("reproduce", "limsi/table-2", "limsi/figure-1", "--corpus", "epimine", "--jobs", 1)
    assert (code, NO_VERDICT in out, "different data" in out) == (0, True, True)
    page = open_page("runs/reproduce/report.html")
    assert all(
        words in page.inner_text("main") for words in ("0.2442", "tdtlab reproduce limsi/table-2 --corpus epimine")
    )
    assert page.evaluate("document.querySelector('img').naturalWidth") > 300


def test_every_exhibit_runs_on_an_invented_ldc_corpus():
    write_release("ldc/tdt2", invent("1998-04-15", 13, ["20038", "20039", "20040", "20041"]))
    write_release("ldc/tdt2", invent("1998-05-01", 13, ["20067", "20068", "20069", "20070"]))
    write_release("ldc/tdt3", invent("1998-10-01", 4, ["30001", "30002", "31001", "31002"]))
    corpus = ["ldc", f"idf={DEMO_NEWS}", f"expansion={DEMO_NEWS}"]
    reproduction = tdtlab.reproduce(corpus=corpus, out="out", jobs=2)
    assert {exhibit.name for exhibit in reproduction.exhibits} == {
        name for name in shipped() if name.startswith(("limsi/", "umass/"))
    }
    assert not reproduction.failures
    for exhibit in reproduction.exhibits:
        assert exhibit.licensed
        assert [finding.claim for finding in exhibit.findings] == exhibit.spec.claims
        assert NO_VERDICT not in {finding.verdict for finding in exhibit.findings}
        assert not any("Left out" in note for note in exhibit.results.notes)
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "TDT1, which was not given" in page
    assert "different data" not in page
    assert "‡" in Path("out/limsi/table-3/table.md").read_text(encoding="utf-8")
    assert "‡" not in Path("out/limsi/table-4/table.md").read_text(encoding="utf-8")
    assert (
        tdtlab.run("out/limsi/table-2/experiment.yaml").to_csv().encode()
        == Path("out/limsi/table-2/results.csv").read_bytes()
    )
