"""The page that `--report` writes, in a browser."""

import pytest
from playwright.sync_api import expect

import tdtlab

from browsing import check_page
from helpers import demo_records, write_jsonl
from hostile import HTML
from two_levels import Nested

NEWS = demo_records()


def sizes(page, section):
    return list(map(int, page.locator(f"#{section} > div > .group > summary .size").all_text_contents()))


def show_all(within):
    while (more := within.locator("button.more:visible")).count():
        more.first.click()


@pytest.mark.parametrize("command", [["detect"], ["detect", "--method", "nearest-event"], ["track"]], ids=" ".join)
def test_text_stays_text_and_only_web_links_are_links(cli, open_page, command):
    links = ["https://news.example/a?b=1", "javascript:alert(1)", " JAVASCRIPT:alert(1)//https://a", "data:text/html,x"]
    news = [
        each | {"title": HTML + each["title"], "source": HTML, "id": HTML + each["id"], "url": links[row % 4]}
        for row, each in enumerate(NEWS)
    ]
    seeds = ["--keywords", f"{HTML[:13]}=measles", "--keywords", "unheard of"] * (command == ["track"])
    assert cli(*command, write_jsonl("n.jsonl", news), *seeds, "--report", "r.html").code == 0
    page = open_page("r.html")
    page.locator("#all summary").first.press("Enter")
    expect(page.locator("#all .item").first).to_contain_text(HTML)
    check_page(page)
    page.fill("#q", "onerror")
    expect(page.locator("#stories .item").first).to_contain_text(HTML)
    show_all(page.locator("#content"))
    assert {link.get_attribute("href") for link in page.locator(".headline a").all()} == {links[0]}
    assert (page.locator("img, b > b").count(), page.title() == "1") == (0, False)


def test_storylines_open_into_events_and_events_into_stories(open_page):
    tdtlab.detect(NEWS, method=Nested).write("r.html")
    page = open_page("r.html")
    assert sizes(page, "all") == [32, 30]
    storyline = page.locator("#all .group").first
    storyline.locator("summary").press("Enter")
    expect(storyline.locator(".volume")).to_contain_text("Peak")
    show_all(storyline)
    assert storyline.locator(".group").count() == 16
    storyline.locator(".group summary").last.press("Enter")
    expect(storyline.locator(".group[open] .item")).to_have_count(3)  # the first story, and both
    shown = storyline.locator(".group[open]").inner_text()
    page.reload()
    assert page.locator("#all .group .group[open]").inner_text() == shown


def test_search_finds_any_story_and_leads_to_its_event(open_page):
    rows = tdtlab.detect(NEWS)
    rows.write("r.html")
    page = open_page("r.html")
    for row in list(rows)[::13]:
        page.fill("#q", row["title"].upper())
        expect(page.locator("#stories .headline")).to_have_text([row["title"]])
        expect(page.locator("#stories .facts")).to_contain_text(row["time"][:10])
        page.locator("#stories .facts a").press("Enter")
        expect(page.locator("#found .group[open]")).to_contain_text(row["title"])
        expect(page.locator("#found summary").first).to_be_focused()
        expect(page.locator("#q")).to_have_value(f"event {row['cluster']}")


def test_the_period_narrows_the_page_as_since_narrows_the_rows(open_page):
    tdtlab.detect(NEWS, method="nearest-event", state="s").write("r.html")
    page, since = open_page("r.html"), NEWS[35]["time"][:10]
    page.fill("#from", since)
    page.reload()
    show_all(page.locator("#content"))
    rows = list(tdtlab.events("s", since=since))
    for status in ("new", "growing"):
        assert sizes(page, status) == [row["added"] for row in rows if row["status"] == status] != []
    page.get_by_role("button", name="All").press("Enter")
    assert sum(sizes(page, "all")) == len(NEWS)
    page.go_back()
    expect(page.locator("#from")).to_have_value(since)


def test_the_page_of_one_event_opens_on_it(open_page):
    tdtlab.detect(NEWS, method=Nested, state="s")
    tdtlab.events("s", event=3).write("r.html")
    expect(open_page("r.html").locator("#all > div > .group[open]")).to_contain_text("Event 3: 2 stories")


def test_with_a_state_an_event_has_its_whole_life(open_page):
    tdtlab.detect(NEWS[:30], method="nearest-event", state="s")
    found = tdtlab.detect(NEWS[30:36], state="s")
    found.write("r.html")
    growing = next(event for event in found.events() if event.status == "growing")
    page = open_page("r.html", f"open=growing-e{growing.cluster}")
    event = page.locator("#growing .group[open]")
    expect(event.locator("summary")).to_contain_text(f"+{growing.added}")
    expect(event.locator("summary b")).to_have_text(growing.name)
    expect(event.locator(".headline").first).to_have_text(growing.first_headline)
    assert event.locator(".item").count() == 1 + growing.stories > 1 + growing.added


def test_a_topic_has_its_definition_matches_near_misses_and_strictness(open_page):
    options = {"seeds": {"bank": ["invented-02"]}, "keywords": {"ill": "measles -cricket"}, "method": "contrast"}
    tdtlab.track(NEWS, **options).write("r.html")
    page = open_page("r.html", "open=all-t0 all-t0-examples all-t0-near all-t1")
    bank, ill = page.locator("#all .group").all()
    expect(ill.locator("code")).to_have_text("measles -cricket")
    expect(bank.locator(".aside").first).to_contain_text(NEWS[1]["title"])
    trials = [row for row in tdtlab.track(NEWS, all=True, **options) if row["topic"] == "bank"]
    nearest = max((row for row in trials if not row["decision"]), key=lambda row: row["score"])
    expect(bank.locator(".aside", has_text="near miss").locator(".headline").first).to_have_text(nearest["title"])
    counts = []
    for strictness in (0, 2):
        page.select_option("#strictness", str(strictness))
        page.reload()
        show_all(bank)
        kept = [row["title"] for row in tdtlab.track(NEWS, strictness=strictness, **options) if row["topic"] == "bank"]
        assert bank.locator("> .body > div > .item .headline").all_text_contents() == kept[::-1]
        expect(bank.locator(".strictness .selected").last).to_have_text(str(len(kept)))
        counts.append(len(kept))
    assert counts[0] > counts[1]
    check_page(page)


def test_a_large_stream_says_what_is_left_out_and_keeps_its_counts(open_page, monkeypatch):
    monkeypatch.setattr("tdtlab.news.page._LIMITS", [(1000, 280), (10, 0)])
    monkeypatch.setattr("tdtlab.news.page.DATA_BYTES", 100)
    monkeypatch.setattr("tdtlab.news.detection.page._EARLIER_EVENTS", 2)
    found = tdtlab.detect(NEWS, method="nearest-event")
    found.write("r.html")
    page = open_page("r.html")
    assert sizes(page, "all")[:2] == [event.stories for event in found.events(2)]
    expect(page.locator(".legend")).to_contain_text("Only the latest 10 of 62 stories")
    expect(page.locator(".legend")).to_contain_text("earlier events are left out")
    matches = tdtlab.track(NEWS, keywords={"ill": "measles", "bank": "bank"})
    matches.write("r.html")
    assert sum(sizes(open_page("r.html"), "all")) == len(matches)


def test_forgotten_stories_still_count(open_page):
    tdtlab.detect(NEWS, state="s").write("before.html")
    tdtlab.forget("s", keep_stories=10)
    tdtlab.events("s").write("after.html")
    before, after = open_page("before.html"), open_page("after.html")
    assert sizes(after, "all") == sizes(before, "all")
    assert after.locator("#all summary b").all_text_contents() == before.locator("#all summary b").all_text_contents()
    for page in (before, after):
        page.fill("#to", NEWS[20]["time"][:10])
    assert after.locator("#status").text_content() == before.locator("#status").text_content() != ""
    after.locator("#all summary").first.click()
    expect(after.locator(".legend")).to_contain_text("has forgotten 52 earlier stories")


@pytest.mark.parametrize(
    ("times", "ticks", "said"),
    [
        (["2031-03-03T20:30:00-08:00"], ["2031-03-04"], "2031-03-04 04:30 UTC"),
        (["1995-01-01", "2031-03-03", "2031-03-04"], ["2031-03-03", "2031-03-04"], "far-off date"),
        ([None, None], ["story 1", "story 2"], "Peak"),
    ],
)
def test_odd_streams_have_a_sensible_axis(open_page, times, ticks, said):
    tdtlab.detect([{"text": NEWS[row]["text"], "time": time} for row, time in enumerate(times)]).write("r.html")
    page = open_page("r.html", "open=all-e0")
    assert page.locator("#overview .ticks span").all_text_contents() == ticks
    expect(page.locator("main")).to_contain_text(said)


def test_pages_with_nothing_new_say_so(open_page):
    tdtlab.detect([]).write("empty.html")
    expect(open_page("empty.html").locator("#all")).to_contain_text("None.")
    tdtlab.track(NEWS, keywords={"none": "xylophone"}, method="cosine").write("none.html")
    expect(open_page("none.html", "open=all-t0").locator("#all")).to_contain_text("no match")
    tdtlab.detect(NEWS, state="s")
    tdtlab.detect([NEWS[-1] | {"id": "copy"}], state="s").write("copy.html")
    expect(open_page("copy.html").locator("#status")).to_contain_text("Only copies")
