"""NIST's figures for one system's output."""

from dataclasses import dataclass
from typing import Any

from tdtlab.errors import some
from tdtlab.messages import counted
from tdtlab.registry import MEASURES
from tdtlab.report.table import ShownAsTable, Table, data_frame
from tdtlab.results.views.comparison_table import number
from tdtlab.scoring.cost import Averaging, Costs, rates
from tdtlab.scoring.measures import Outcome, actual_shares, defined
from tdtlab.scoring.trials import Curve, Trials

_AVERAGINGS: tuple[Averaging, ...] = ("topic", "story")
_CLUSTERING_MEASURES = ("bcubed-precision", "bcubed-recall", "bcubed-f1", "pairwise-f1", "nmi", "clusters")


@dataclass(frozen=True, repr=False)
class Scorecard(ShownAsTable):
    name: str
    outcome: Outcome
    costs: Costs

    @property
    def undefined(self) -> dict[str, str]:
        """The topics that are left out of topic-weighted means, each with the reason."""
        return self.outcome.errors(self.costs).undefined()

    def to_dict(self, *, det: bool = True) -> dict[str, Any]:
        """Return the figures, with costs normalised. An undefined one is None, as is a threshold that accepts none."""
        card: dict[str, Any] = {
            "c_fa": self.costs.c_fa,
            "c_miss": self.costs.c_miss,
            "p_target": self.costs.p_target,
        }
        for averaging in _AVERAGINGS:
            shares = actual_shares(self.outcome, self.costs, averaging)
            figures: dict[str, Any] = {"actual": self._point(*rates(shares.sum(axis=0)))}
            card[f"{averaging}_weighted"] = figures
            if isinstance(self.outcome, Trials):
                curve = self.outcome.curve(averaging, every_score=det)
                best = curve.best(self.costs)
                figures["minimum"] = self._point(curve.p_miss[best], curve.p_fa[best], curve.thresholds[best])
                if det:
                    figures["det"] = [] if figures["minimum"]["norm_cost"] is None else self._points(curve)
        if not isinstance(self.outcome, Trials):
            card |= {
                name.replace("-", "_"): MEASURES[name].of(self.outcome, self.costs).value
                for name in _CLUSTERING_MEASURES
            }
        return card

    def _points(self, curve: Curve) -> list[dict[str, float | None]]:
        costs = self.costs.of(curve.p_miss, curve.p_fa).tolist()
        columns = costs, curve.p_fa.tolist(), curve.p_miss.tolist(), [*curve.thresholds[:-1].tolist(), None]
        keys = ("norm_cost", "p_fa", "p_miss", "threshold")
        return [dict(zip(keys, point, strict=True)) for point in zip(*columns, strict=True)]

    def _point(self, p_miss: Any, p_fa: Any, threshold: float | None = None) -> dict[str, float | None]:
        point = {
            "norm_cost": defined(self.costs.of(p_miss, p_fa)),
            "p_fa": defined(p_fa),
            "p_miss": defined(p_miss),
        }
        if threshold is not None:
            point["threshold"] = (
                float(threshold) if point["norm_cost"] is not None and threshold < float("inf") else None
            )
        return point

    def topic_rows(self) -> list[dict[str, Any]]:
        errors = self.outcome.errors(self.costs)
        return [
            {"topic": topic}
            | {name: int(getattr(errors, name)[row]) for name in ("targets", "misses", "non_targets", "false_alarms")}
            | self._point(*rates(shares))
            for row, (topic, shares) in enumerate(zip(errors.topics, errors.shares("story"), strict=True))
        ]

    def to_frame(self) -> Any:
        """The figures of each topic."""
        return data_frame(self.topic_rows())

    def topic_table(self) -> Table:
        rows = self.topic_rows()
        shown = [
            [number(value, "cost") if value is None or isinstance(value, float) else value for value in row.values()]
            for row in rows
        ]
        return Table.of("", list(rows[0]) if rows else ["topic"], shown, text_columns=1)

    def table(self) -> Table:
        card, rows = self.to_dict(det=False), []
        for averaging in _AVERAGINGS:
            for kind, point in card[f"{averaging}_weighted"].items():
                raw, threshold = None, ""
                if point["norm_cost"] is not None:
                    raw = self.costs._replace(normalised=False).of(point["p_miss"], point["p_fa"])
                    if kind == "minimum":
                        threshold = "none" if point["threshold"] is None else f"{point['threshold']:.6g}"
                figures = [number(point[key], "cost") for key in ("p_miss", "p_fa", "norm_cost")]
                rows.append([f"{averaging}-weighted", kind, *figures, number(raw, "tdt2-cost"), threshold])
        legend = [self.costs.in_words()]
        if not isinstance(self.outcome, Trials):
            legend.append(
                ", ".join(f"{name} {number(card[name.replace('-', '_')], name)}" for name in _CLUSTERING_MEASURES) + "."
            )
        header = ["averaging", "decisions", "miss", "false alarm", "normalised cost", "raw cost", "threshold"]
        title = f"{self.name}: {counted(len(self.outcome.topics), 'topic')}"
        return Table.of(title, header, rows, text_columns=2, legend=legend + self.notes)

    @property
    def notes(self) -> list[str]:
        listed = some((f"{topic} ({reason})" for topic, reason in self.undefined.items()), 20)
        return [f"Left out of topic-weighted means, as a rate is undefined: {listed}."] if listed else []
