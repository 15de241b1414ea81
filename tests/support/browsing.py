"""Checks that every page must pass."""

from axe_playwright_python.sync_playwright import Axe

_CONTROLS = "a[href], button, input, select, summary, [tabindex='0']"
_MARK_CONTROLS = """(selector) => {
    const controls = [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
    window.unreached = new Set(controls.filter((each) => !each.closest(".modebar")));
    document.addEventListener("focusin", (event) => unreached.delete(event.target));
    controls[0].focus();
    unreached.delete(controls[0]);
    return controls.length;
}"""


def serious_findings(page):
    found = Axe().run(page).response["violations"]
    return [(each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in {"serious", "critical"}]


def unreached_by_tab(page):
    """The controls that never get the focus. A field for a date takes a press for each of its parts."""
    for _ in range(page.evaluate(_MARK_CONTROLS, _CONTROLS) + 10):
        page.keyboard.press("Tab")
    return page.evaluate("[...unreached].map((each) => each.outerHTML)")


def check_page(page):
    """It has no serious finding wide or narrow, fits 400 px, and can be gone through with Tab."""
    assert serious_findings(page) == []
    assert unreached_by_tab(page) == []
    page.set_viewport_size({"width": 400, "height": 800})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 400")
    assert serious_findings(page) == []
