"""The page that `--report` writes."""

import pytest

from helpers import demo_records, write_jsonl

NEWS = demo_records()


@pytest.mark.parametrize(
    ("task", "options", "shown"),
    [("detect", [], "storylines"), ("detect", ["--method", "nearest-event"], "measles"), ("track", [], "measles")],
)
def test_the_timeline_page(cli, open_page, task, options, shown):
    markup = "</script><img src=x onerror=alert(1)>"
    write_jsonl("n.jsonl", [record | {"title": markup + record["title"]} for record in NEWS])
    seeds = ["--keywords", f"{markup[:13]}=measles", "--keywords", "unheard of"] * (task == "track")
    code, out, _ = cli(task, "n.jsonl", *seeds, *options, "--report", "r.html", "--format", "table")
    assert (code, shown in out) == (0, True)
    page = open_page("r.html")
    page.locator("#lanes tbody tr").first.click()
    assert page.locator(".story").filter(has_text=markup).count() >= 3
    assert page.locator("#timeline .point").count() >= 5
    assert page.locator("img").count() == 0
