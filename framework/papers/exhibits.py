"""The papers' exhibits beside ours, as one page."""

import base64
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from markupsafe import Markup

from tdtlab import storage
from tdtlab.papers import claims
from tdtlab.papers.claims import Claim, Finding
from tdtlab.report.pages import render
from tdtlab.report.row_files import csv_text
from tdtlab.report.table import Cell, ShownAsTable, Table, data_frame
from tdtlab.results.results import Results
from tdtlab.settings.parameters import Options, Parameter


class Published(Options):
    note: str = ""
    header: list[str] = []
    rows: list[list[str | None]] = []


class ExhibitSpec(Options):
    title: str
    figure: Literal["det", "distributions", "bars", "votes"] | None = None
    published: Published
    claims: list[Claim] = []
    licensed: dict[str, Any] = Parameter({}, "Settings to override when it runs on LDC's corpora.")


@dataclass(frozen=True)
class Exhibit:
    name: str
    spec: ExhibitSpec
    results: Results
    command: str
    licensed: bool
    substitutes: list[str]

    @cached_property
    def findings(self) -> list[Finding]:
        return [finding for claim in self.spec.claims for finding in claims.findings(claim, self.results)]

    @property
    def published(self) -> Table:
        given = self.spec.published
        return Table.of("", given.header, [[cell or "" for cell in row] for row in given.rows], text_columns=1)


@dataclass(frozen=True, repr=False)
class Reproduction(ShownAsTable):
    """Print it, or show it in a notebook, for the table of claims."""

    exhibits: list[Exhibit]

    @property
    def failures(self) -> list[str]:
        return [f"{exhibit.name}: {failure}" for exhibit in self.exhibits for failure in exhibit.results.failures]

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "exhibit": exhibit.name,
                "claim": found.claim.says,
                "published": found.claim.published,
                "corpus": found.corpus,
            }
            | {"ratio": found.ratio}
            | dict(zip(("low", "high"), found.interval or (None, None), strict=True))
            | {"verdict": found.verdict, "marks": found.signs}
            for exhibit in self.exhibits
            for found in exhibit.findings
        ]

    def table(self, *, wide: bool = False) -> Table:
        """A row for each claim on each corpus or, if `wide`, a column for each corpus."""
        found = [(exhibit.name, finding) for exhibit in self.exhibits for finding in exhibit.findings]
        corpora = list(dict.fromkeys(finding.corpus for _, finding in found))
        by_claim: dict[tuple[str, str], dict[str, Finding]] = {}
        for name, finding in found:
            claim = finding.claim
            published = f"{claim.published:.2f}" if claim.published else claim.expect
            by_claim.setdefault((f"{claim.says} ({name})", published), {})[finding.corpus] = finding
        sections = []
        for key, row in by_claim.items():
            if wide:
                rows = [
                    [*key, *(f"{row[name].verdict}: {row[name].effect}" if name in row else "" for name in corpora)]
                ]
            else:
                rows = [
                    [*(("", "") if place else key), name, each.effect, each.verdict]
                    for place, (name, each) in enumerate(row.items())
                ]
            sections.append([list(map(Cell, texts)) for texts in rows])
        header = ["claim", "published", *(corpora if wide else ["data", "ours", "verdict"])]
        legend = [*claims.RULES, *self.data_notes]
        legend += ["‡ tuned on the split that is scored, as in the paper."] * any(
            "‡" in each.signs for _, each in found
        )
        legend += ["§ one side takes statistics from the whole file."] * any("§" in each.signs for _, each in found)
        return Table("", header, sections, len(header), legend=legend)

    @property
    def data_notes(self) -> list[str]:
        different = "The open sets are different data. They test the claims, and do not reproduce the papers' numbers."
        notes = [different] * any(not exhibit.licensed for exhibit in self.exhibits)
        return list(dict.fromkeys([*notes, *(note for exhibit in self.exhibits for note in exhibit.substitutes)]))

    def to_frame(self) -> Any:
        return data_frame(self.rows())

    def write(self, folder: Path) -> None:
        """The page, the claims, and each exhibit's table and figure."""
        import yaml

        from tdtlab.papers.plots import FIGURES
        from tdtlab.report.figures import save_figure

        images = {}
        for exhibit in self.exhibits:
            own, results = folder / exhibit.name, exhibit.results
            storage.write_file(
                own / "experiment.yaml", yaml.safe_dump(results.provenance["experiment"], sort_keys=False)
            )
            if results.entries:
                results.write(own / "table.md", own / "table.tex", own / "results.csv")
                if exhibit.spec.figure:
                    save_figure(FIGURES[exhibit.spec.figure](results), [own / "figure.png", own / "figure.pdf"])
                    images[exhibit.name] = base64.b64encode((own / "figure.png").read_bytes()).decode()
        storage.write_file(folder / "claims.csv", csv_text(self.rows()))
        storage.write_file(folder / "claims.md", self.table(wide=True).markdown())
        values = {"reproduction": self, "images": images, "rules": claims.RULES, "safe": Markup}
        page = render("reproduce.html", title="The two papers, remade", subtitle=" ".join(self.data_notes), **values)
        storage.write_file(folder / "report.html", page)
