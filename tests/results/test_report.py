import csv
import io
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import pytest

import tdtlab

from helpers import DEMO_NEWS, files_in, write
from hostile import FORMULA, hostile


def test_names_stay_text_in_tables():
    results = hostile(out="out")
    assert "\x1b" not in str(results)
    assert "<img" not in results._repr_html_()
    assert r"\<img" in results.to_markdown()
    assert r"\|\[a\](b)" in results.to_markdown()
    assert r"\textbackslash{}input\{missing\} \$x\textasciicircum{}\$ 50\% \& \#\_" in results.to_latex()
    sheets = [content.decode() for name, content in files_in("out").items() if name.endswith(".csv")]
    cells = {cell for sheet in sheets for row in csv.reader(io.StringIO(sheet)) for cell in row}
    assert "'" + FORMULA in cells
    assert not any(cell.startswith(("=", "@")) for cell in cells)
    assert not any(node.tag.endswith("img") for node in ElementTree.parse("out/det.svg").iter())


def ten_systems():
    name = "A tracker whose name is as long as those in an ablation, at threshold {:.2f}"
    systems = {name.format(step / 20): {"method": "cosine", "threshold": step / 20} for step in range(10)}
    measures = ["min-cost", "cost", "f1", "map"]
    return tdtlab.run(
        {"task": "tracking", "corpus": "demo", "conditions": {"nt": [1, 4]}, "systems": systems, "measures": measures}
    )


def compiled(packages):
    """The log of pdflatex on a paper with table.tex."""
    preamble = rf"\documentclass{{article}}\usepackage[T1]{{fontenc}}\usepackage{{{packages}}}"
    write("paper.tex", preamble + r"\begin{document}\input{table}\end{document}")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"], capture_output=True)
    assert done.returncode == 0, done.stdout
    return done.stdout.decode(errors="replace")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_and_a_wide_table_fits_the_line():
    hostile().write("table.tex")
    compiled("booktabs")
    latex = ten_systems().to_latex(caption="Ablations.", label="tab:ablations")
    assert r"\caption{Ablations. Topics scored: 7.}" in latex
    assert r"\label{tab:ablations}" in latex
    write("table.tex", latex)
    assert "Overfull" in compiled("booktabs")
    assert "Overfull" not in compiled("booktabs,graphicx")


def test_ten_systems_have_a_whole_legend_and_shared_axes():
    results = ten_systems()
    figure = results.plot()
    figure.draw_without_rendering()
    (legend,) = figure.legends
    assert [" ".join(text.get_text().split()) for text in legend.get_texts()][:10] == results.systems
    assert len({line.get_color() for line in legend.get_lines()[:10]}) == 10
    box = legend.get_window_extent()
    assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max)
    assert not any(box.overlaps(panel.get_tightbbox()) for panel in figure.axes)
    assert len({(panel.get_xlim(), panel.get_ylim()) for panel in figure.axes}) == 1


def test_the_best_is_bold_and_significance_is_marked():
    systems = {"Deaf": {"method": "cosine", "threshold": 1}, "Good": "cosine"}
    results = tdtlab.run(
        {
            "task": "tracking",
            "corpus": DEMO_NEWS,
            "systems": systems,
            "baseline": "Deaf",
            "measures": ["cost", "precision"],
        }
    )
    cost = results.value("Good", "cost")
    assert f"| Good | **{cost:.4f}**▼ |" in results.to_markdown()
    assert "| Deaf | 1.0000 | n/a |" in results.to_markdown()
    assert rf"\textbf{{{cost:.4f}}}\textsuperscript{{$\downarrow$}}" in results.to_latex()
    assert "Holm" in results.to_latex()
    assert " to " in results.table(intervals=True).rows[1][1].text


@pytest.mark.parametrize("task", ["tracking", "detection", "first-story"])
def test_axes_contain_every_marked_point(task):
    (panel,) = hostile(task).plot().axes
    (left, right), (bottom, top) = panel.get_xlim(), panel.get_ylim()
    points = [point for line in panel.lines if line.get_marker() != "None" for point in line.get_xydata()]
    assert len(points) >= 4
    assert all(left <= x <= right and bottom <= y <= top for x, y in points)


@pytest.mark.parametrize(
    ("licensed", "asked", "shown"),
    [(False, None, True), (False, False, False), (True, None, False), (True, True, True)],
)
def test_story_text_can_be_left_out(licensed, asked, shown):
    corpus = replace(tdtlab.load_corpus(DEMO_NEWS), licensed=licensed)
    tdtlab.run({"task": "tracking", "corpus": corpus, "systems": {"A": "limsi"}, "story_text": asked}, out="out")
    assert any(b"Three salvage tugs" in content for content in files_in("out").values()) == shown
    assert bool(tdtlab.load_run("out").entries[0].details.excerpts) == shown


def test_a_page_over_its_budget_says_what_it_left_out(monkeypatch):
    results = hostile()
    whole = results.to_html()
    monkeypatch.setattr("tdtlab.results.views.page.DATA_BYTES", 30_000)
    trimmed = results.to_html()
    assert len(trimmed) < len(whole)
    assert "topics on which the systems do worst" in trimmed
    assert "topics on which the systems do worst" not in whole
