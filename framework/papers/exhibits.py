"""The papers' exhibits beside ours, as one page."""

import base64
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from tdtlab import storage
from tdtlab.papers.claims import RULES, Claim, Finding, findings
from tdtlab.report.pages import render
from tdtlab.report.row_files import csv_text
from tdtlab.report.table import Cell, ShownAsTable, Table, data_frame
from tdtlab.results.results import Results
from tdtlab.settings.parameters import Options, Parameter

_SIGNS = {
    "‡": "tuned on the split that is scored, as in the paper",
    "§": "one side takes statistics from the whole file",
    "¶": "one side was trained on these stories",
}
_DIFFERENT_DATA = "The open sets are different data. They test the claims, and do not reproduce the papers' numbers."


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
        return [finding for claim in self.spec.claims for finding in findings(claim, self.results)]

    @property
    def published(self) -> Table:
        published = self.spec.published
        return Table.of("", published.header, [[cell or "" for cell in row] for row in published.rows], text_columns=1)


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
                "claim": finding.claim.says,
                "published": finding.claim.published,
                "corpus": finding.corpus,
                "ratio": finding.ratio,
                "low": finding.interval.low if finding.interval else None,
                "high": finding.interval.high if finding.interval else None,
                "verdict": finding.verdict,
                "marks": finding.signs,
            }
            for exhibit in self.exhibits
            for finding in exhibit.findings
        ]

    def table(self, *, wide: bool = False) -> Table:
        """A row for each claim on each corpus or, if `wide`, a column for each corpus."""
        named = [(exhibit.name, finding) for exhibit in self.exhibits for finding in exhibit.findings]
        corpora = list(dict.fromkeys(finding.corpus for _, finding in named))
        by_claim: dict[tuple[str, str], dict[str, Finding]] = {}
        for name, finding in named:
            claim = finding.claim
            published = f"{claim.published:.2f}" if claim.published else claim.expect
            by_claim.setdefault((f"{claim.says} ({name})", published), {})[finding.corpus] = finding
        sections = []
        for labels, by_corpus in by_claim.items():
            if wide:
                verdicts = {corpus: f"{finding.verdict}: {finding.effect}" for corpus, finding in by_corpus.items()}
                rows = [[*labels, *(verdicts.get(corpus, "") for corpus in corpora)]]
            else:
                rows = [
                    [*(labels if row == 0 else ("", "")), finding.corpus, finding.effect, finding.verdict]
                    for row, finding in enumerate(by_corpus.values())
                ]
            sections.append([list(map(Cell, texts)) for texts in rows])
        header = ["claim", "published", *(corpora if wide else ["data", "ours", "verdict"])]
        used = "".join(finding.signs for _, finding in named)
        signs = [f"{sign} {meaning}." for sign, meaning in _SIGNS.items() if sign in used]
        return Table("", header, sections, len(header), legend=[*RULES, *self.data_notes, *signs])

    @property
    def data_notes(self) -> list[str]:
        notes = list(dict.fromkeys(note for exhibit in self.exhibits for note in exhibit.substitutes))
        return notes if all(exhibit.licensed for exhibit in self.exhibits) else [_DIFFERENT_DATA, *notes]

    def to_frame(self) -> Any:
        return data_frame(self.rows())

    def write(self, folder: Path) -> None:
        """The page, the claims, and each exhibit's table and figure."""
        import yaml

        from tdtlab.papers.plots import FIGURES
        from tdtlab.report.figures import save_figure

        images = {}
        for exhibit in self.exhibits:
            subfolder, results = folder / exhibit.name, exhibit.results
            storage.write_file(
                subfolder / "experiment.yaml", yaml.safe_dump(results.provenance["experiment"], sort_keys=False)
            )
            if results.entries:
                results.write(subfolder / "table.md", subfolder / "table.tex", subfolder / "results.csv")
                if exhibit.spec.figure:
                    save_figure(
                        FIGURES[exhibit.spec.figure](results), [subfolder / "figure.png", subfolder / "figure.pdf"]
                    )
                    images[exhibit.name] = base64.b64encode((subfolder / "figure.png").read_bytes()).decode()
        storage.write_file(folder / "claims.csv", csv_text(self.rows()))
        storage.write_file(folder / "claims.md", self.table(wide=True).markdown())
        page = render(
            "reproduce.html",
            title="The two papers, remade",
            subtitle=" ".join(self.data_notes),
            reproduction=self,
            images=images,
            rules=RULES,
        )
        storage.write_file(folder / "report.html", page)
