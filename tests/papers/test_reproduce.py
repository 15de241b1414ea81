from pathlib import Path

import tdtlab
from tdtlab.papers.claims import NO_VERDICT
from tdtlab.runner.api import shipped

from browsing import check_page
from helpers import DEMO_NEWS
from invented_ldc import invent, write_release


def test_one_exhibit_on_an_open_set(real_data, cli, open_page):
    code, out, _ = cli("reproduce", "limsi/table-2", "limsi/figure-1", "--corpus", "epimine", "--jobs", 1)
    assert (code, NO_VERDICT in out, "different data" in out) == (0, True, True)
    page = open_page("runs/reproduce/report.html")
    assert all(
        words in page.inner_text("main") for words in ("0.2442", "tdtlab reproduce limsi/table-2 --corpus epimine")
    )
    assert page.evaluate("document.querySelector('img').naturalWidth") > 300
    page.locator(".summary a").first.press("Enter")
    assert page.url.endswith("#limsi/table-2")
    check_page(page)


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
        assert [tested.claim for tested in exhibit.claims] == exhibit.spec.claims
        assert not any("simulated" in finding.verdict for tested in exhibit.claims for finding in tested.findings)
        assert not any("Left out" in note for note in exhibit.results.notes)
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "TDT1, which was not given" in page
    assert "different data" not in page
    assert tdtlab.load_run("out/limsi/table-3").entries[0].tuning
    assert "‡" in Path("out/limsi/table-3/table.md").read_text(encoding="utf-8")
    assert "‡" not in Path("out/limsi/table-4/table.md").read_text(encoding="utf-8")
    assert (
        tdtlab.run("out/limsi/table-2/experiment.yaml").to_csv().encode()
        == Path("out/limsi/table-2/results.csv").read_bytes()
    )
