"""The keys of an experiment file."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from tdtlab.corpus.spec import CorpusSpec, Simulation
from tdtlab.parameters import OneOrMore, Options, Parameter


def _system(value: Any) -> Any:
    return {"method": value} if isinstance(value, str) else value


TaskName = Literal["tracking", "detection", "first-story"]


class SplitSpec(Options):
    """Part of a user's corpus: a period, some topics, or another corpus."""

    corpus: str | None = None
    start: Any = Field(None, alias="from")
    before: Any = None
    topics: OneOrMore[str] = []


class CostSpec(Options):
    miss: float = Field(default=1.0, gt=0)
    false_alarm: float = Field(default=0.1, gt=0)
    p_target: float = Field(default=0.02, gt=0, lt=1)


class TrackingConditions(Options):
    nt: int = Parameter(4, "The number of on-topic training stories.", at_least=1)
    off_topic: int = Parameter(1000, "The number of off-topic training stories.", at_least=0)
    candidates: int | None = Parameter(
        None,
        "Testing starts after this many of a topic's stories: by default 4, or 16 if any nt is over 4.",
        at_least=1,
    )


class Experiment(Options):
    description: str = ""
    task: TaskName
    corpus: Annotated[OneOrMore[str], Field(min_length=1)]
    corpora: dict[str, CorpusSpec] = {}
    background: str = "default"
    split: Literal["dev", "test", "all"] | None = None
    splits: dict[Literal["dev", "test"], SplitSpec] = {}
    conditions: OneOrMore[dict[str, Annotated[OneOrMore[Any], Field(min_length=1)]]] = []
    plugins: OneOrMore[str] = []
    systems: Annotated[dict[str, Annotated[dict[str, Any], BeforeValidator(_system)]], Field(min_length=1)]
    baseline: OneOrMore[str] = []
    measures: OneOrMore[str] = []
    objective: str | None = None
    costs: CostSpec = CostSpec()
    simulation: Simulation = Simulation()
    skip_unsupported: bool = False
    """Leave out, with a note, what a corpus cannot carry, as a time term on an undated one. Exhibits always do."""
    story_text: bool | None = None
    expect: OneOrMore[dict[str, Any]] = []
    exhibit: dict[str, Any] | None = None
    """What `tdtlab reproduce` shows of it."""


DEFAULT_MEASURES: dict[TaskName, list[str]] = {
    "tracking": ["min-cost", "cost", "precision"],
    "detection": ["cost", "bcubed-f1", "pairwise-f1", "nmi", "clusters"],
    "first-story": ["min-cost", "cost", "miss", "false-alarm"],
}
