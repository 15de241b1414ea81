"""The page of an experiment, in a browser."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

import tdtlab

from browsing import check_page
from helpers import DEMO_NEWS
from hostile import FORMULA, HTML, LATEX, hostile


def chosen(page, name):
    return page.locator(f"#{name} option:checked").text_content()


@pytest.mark.parametrize("task", ["tracking", "detection", "first-story"])
def test_names_and_stories_stay_text_and_all_can_be_reached(open_page, task):
    hostile(task).write("report.html")
    page = open_page("report.html")

    def column(number):
        return page.locator(f"#results-table td:nth-child({number})").all_inner_texts()

    assert column(1)[0] == HTML
    for _ in range(2):
        page.locator("#results-table th button").nth(1).press("Enter")
    assert [float(text[:6]) for text in column(2)] == sorted((float(text[:6]) for text in column(2)), reverse=True)

    cards = 0
    for system in range(3):
        page.select_option("#system", str(system))
        for topic in range(7):
            page.select_option("#topic", str(topic))
            cards += page.locator(".story").filter(has_text=HTML).locator(".term").count()
    assert cards > 10
    assert page.locator("#tuning-charts .scatterlayer .point").count() >= 10
    assert "</script>" in page.locator("#source-chart .xtick").first.text_content()
    assert page.locator("#curves .key button").all_text_contents() == [HTML, LATEX, FORMULA]
    assert page.locator("#cluster-chart .lane").count() >= 7 * (task == "detection")
    assert (page.locator("main img").count(), page.title() == "1") == (0, False)
    check_page(page)
    page.wait_for_function(
        "() => [...document.querySelectorAll('.nsewdrag')].every((plot) => Math.abs(plot.getBBox().width - 310) < 90)"
    )


def test_choices_are_kept_between_systems_and_in_the_address(open_page):
    long = "A tracker whose name is as long as those in an ablation, at threshold {}"
    systems = {long.format(each): {"method": "cosine", "threshold": each} for each in (0.1, 0.2, 0.3)}
    experiment = {"task": "tracking", "corpus": "demo", "conditions": {"nt": [1, 4]}, "measures": ["cost"]}
    tdtlab.run(experiment | {"systems": systems | {"LIMSI": "limsi"}, "baseline": "LIMSI"}).write("report.html")
    page, names = open_page("report.html"), list(systems)
    page.select_option("#rival", label=names[2])
    page.locator("#results-table td button").nth(5).press("Enter")
    assert (chosen(page, "condition")[-4:], chosen(page, "system"), chosen(page, "rival")) == ("Nt 4", *names[1:])
    costs = [float(text.split()[0]) for text in page.locator("#topic option").all_text_contents()]
    assert costs == sorted(costs, reverse=True) != sorted(costs)

    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.locator("#difference-chart").press(key)
    topic = page.locator("#difference-bar").text_content().partition(":")[0]
    expect(page.locator("#topic")).to_be_focused()
    page.locator("#curves .key button").first.press("Enter")
    page.locator("nav a", has_text="Tuning").click()
    page.reload()
    assert (chosen(page, "condition")[-4:], chosen(page, "system"), chosen(page, "rival")) == ("Nt 4", *names[1:])
    assert chosen(page, "topic").endswith(f" · {topic}")
    expect(page.locator("#curves .key button[aria-pressed=false]")).to_have_text(names[0])
    assert page.locator("#det .js-line").count() == 3

    page.locator("#difference-chart .nsewdrag").click(position={"x": 1000, "y": 100}, force=True)
    expect(page.locator("#topic option:checked")).not_to_contain_text(topic)


def test_a_merged_cluster_opens_into_its_stories(open_page):
    systems = {"Periods": {"method": "periods", "size": 20}}
    tdtlab.run({"task": "detection", "corpus": "demo", "systems": systems}, out="out")
    page = open_page("out/report.html")
    page.locator("#merged td button").first.press("Enter")
    page.reload()
    parts = page.locator("#cluster h4")
    assert parts.count() == int(page.locator("#merged td.number").first.text_content())
    assert page.locator("#cluster .columns .story b").count() > parts.count()
    topic = parts.locator("button").last.text_content()
    parts.locator("button").last.press("Enter")
    assert chosen(page, "topic").endswith(topic)
    expect(page.locator("#topic-stories .story").last).to_contain_text("· cluster ")
    assert page.locator("#topic-stories .story", has_text="true topic: ").count() > 0


class Broken(tdtlab.Tracker):
    def train(self, training):
        raise RuntimeError(HTML)

    def score(self, stories):
        return [0] * len(stories)


def test_a_failed_system_is_named_at_the_top(open_page):
    tdtlab.run({"task": "tracking", "corpus": "demo", "systems": {"Broken": Broken, "Cosine": "cosine"}}, out="out")
    page = open_page("out/report.html")
    expect(page.locator(".problem")).to_contain_text("Broken")
    expect(page.locator(".problem")).to_contain_text(HTML)
    check_page(page)


def test_a_comparison_on_a_licensed_corpus_has_no_text(open_page):
    corpus = replace(tdtlab.load_corpus(DEMO_NEWS), licensed=True)
    for method in ("single-link", "periods"):
        tdtlab.run({"task": "detection", "corpus": corpus, "systems": {method: method}}, out=method)
    tdtlab.compare("single-link", "periods").write("both.html")
    page = open_page("both.html", "system=periods&cluster=0")
    assert page.locator("#cluster .story").count() > 0
    assert page.locator(".story p").count() == 0
    expect(page.locator("#left-out")).to_contain_text("text is left out")
    check_page(page)
