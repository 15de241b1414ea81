"""The papers' exhibits beside ours, as one page."""

import base64
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tdtlab import storage
from tdtlab.messages import counted
from tdtlab.papers.claims import INCONCLUSIVE, NO_VERDICT, NOT_SEEN, RULES, SEEN, Claim, Finding, findings, overall
from tdtlab.report.pages import render
from tdtlab.report.row_files import csv_text
from tdtlab.report.table import Cell, ShownAsTable, Table, data_frame
from tdtlab.results.details import with_details
from tdtlab.results.results import Results
from tdtlab.results.run_folder import write_run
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


class TestedClaim(NamedTuple):
    exhibit: str
    claim: Claim
    findings: list[Finding]

    @property
    def name(self) -> str:
        return f"{self.claim.says} ({self.exhibit})"

    @property
    def expected(self) -> str:
        """The ratio in the paper or, where it gives none, the direction."""
        return f"{self.claim.published:.2f}" if self.claim.published else self.claim.expect

    @property
    def verdict(self) -> str:
        return overall([finding.verdict for finding in self.findings])

    @property
    def tally(self) -> list[int]:
        kinds = SEEN, NOT_SEEN, INCONCLUSIVE, NO_VERDICT
        return [sum(finding.verdict.startswith(kind) for finding in self.findings) for kind in kinds]


@dataclass(frozen=True)
class Exhibit:
    name: str
    citation: str
    spec: ExhibitSpec
    results: Results
    command: str
    licensed: bool
    substitutes: list[str]

    @cached_property
    def claims(self) -> list[TestedClaim]:
        tested = (TestedClaim(self.name, claim, list(findings(claim, self.results))) for claim in self.spec.claims)
        return [each for each in tested if each.findings]

    @property
    def published(self) -> Table:
        published = self.spec.published
        return Table.of("", published.header, [[cell or "" for cell in row] for row in published.rows], text_columns=1)


@dataclass(frozen=True, repr=False)
class Reproduction(ShownAsTable):
    """Print it, or show it in a notebook, for the overall verdicts and those on each corpus."""

    exhibits: list[Exhibit]

    @property
    def failures(self) -> list[str]:
        return [f"{exhibit.name}: {failure}" for exhibit in self.exhibits for failure in exhibit.results.failures]

    @property
    def claims(self) -> list[TestedClaim]:
        """The claims that some corpus could test."""
        return [claim for exhibit in self.exhibits for claim in exhibit.claims]

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "exhibit": tested.exhibit,
                "claim": tested.claim.says,
                "published": tested.claim.published,
                "corpus": finding.corpus,
                "ratio": finding.ratio,
                "low": finding.interval.low if finding.interval else None,
                "high": finding.interval.high if finding.interval else None,
                "verdict": finding.verdict,
                "marks": finding.signs,
                "measure": tested.claim.measure,
                "figure": finding.figure,
                "against": finding.against,
                "overall": tested.verdict,
            }
            for tested in self.claims
            for finding in tested.findings
        ]

    def summary(self) -> Table:
        """Each claim's overall verdict, with the number of sets behind it."""
        rows = [[tested.name, tested.expected, tested.verdict, *tested.tally] for tested in self.claims]
        counts = Counter(tested.verdict for tested in self.claims).most_common()
        title = f"{counted(len(rows), 'claim')}: {', '.join(f'{count} {verdict}' for verdict, count in counts)}"
        header = ["claim", "expected", "overall", "seen", "not seen", "inconclusive", "no verdict"]
        return Table.of(title, header, rows, text_columns=3, legend=self.data_notes)

    def table(self) -> Table:
        """A row for each claim on each corpus."""
        sections = [
            [
                [
                    *map(Cell, ("", "") if row else (f"{tested.name}: {tested.claim.rows}", tested.expected)),
                    *map(Cell, (finding.corpus, finding.figures, finding.effect, finding.verdict)),
                ]
                for row, finding in enumerate(tested.findings)
            ]
            for tested in self.claims
        ]
        header = ["claim", "expected", "data", "figures", "ratio", "verdict"]
        used = "".join(finding.signs for tested in self.claims for finding in tested.findings)
        signs = [f"{sign} {meaning}." for sign, meaning in _SIGNS.items() if sign in used]
        return Table("", header, sections, len(header), legend=[*RULES, *signs])

    def __repr__(self) -> str:
        return f"{self.summary()}\n\n{self.table()}"

    def _repr_html_(self) -> str:
        return self.summary().html() + self.table().html()

    @property
    def data_notes(self) -> list[str]:
        notes = list(dict.fromkeys(note for exhibit in self.exhibits for note in exhibit.substitutes))
        return notes if all(exhibit.licensed for exhibit in self.exhibits) else [_DIFFERENT_DATA, *notes]

    def to_frame(self) -> Any:
        return data_frame(self.rows())

    def write(self, folder: Path) -> None:
        """The page, the claims, and each exhibit's run folder with its figure."""
        from tdtlab.papers.plots import FIGURES
        from tdtlab.report.figures import save_figure

        images = {}
        analyses: dict[tuple[str, str], Any] = {}
        for exhibit in self.exhibits:
            subfolder, results = folder / exhibit.name, exhibit.results
            write_run(with_details(results, analyses), subfolder)
            if results.entries and exhibit.spec.figure:
                save_figure(FIGURES[exhibit.spec.figure](results), [subfolder / "figure.png", subfolder / "figure.pdf"])
                images[exhibit.name] = base64.b64encode((subfolder / "figure.png").read_bytes()).decode()
        storage.write_file(folder / "claims.csv", csv_text(self.rows()))
        storage.write_file(folder / "claims.md", f"{self.summary().markdown()}\n{self.table().markdown()}")
        page = render(
            "reproduce.html",
            title="The two papers, remade",
            subtitle=" ".join(self.data_notes),
            reproduction=self,
            images=images,
            rules=RULES,
        )
        storage.write_file(folder / "report.html", page)
