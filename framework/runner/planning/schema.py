"""The keys of an experiment file."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from tdtlab.corpus.spec import CorpusSpec, Simulation
from tdtlab.settings.parameters import OneOrMore, Options


def _under(key: str) -> BeforeValidator:
    """Lets a mapping's main value stand alone."""
    return BeforeValidator(lambda value: value if isinstance(value, dict) else {key: value})


class SplitSpec(Options):
    """Part of a user's corpus: a period, some topics, or another corpus."""

    corpus: str | None = None
    start: Any = Field(None, alias="from")
    before: Any = None
    topics: OneOrMore[str] = []


class SplitsSpec(Options):
    dev: SplitSpec | None = None
    test: SplitSpec | None = None
    folds: int | None = Field(default=None, ge=2, le=100)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.folds and self.defined:
            raise ValueError("give either `folds`, or `dev` and `test`")
        return self

    @property
    def defined(self) -> dict[str, SplitSpec]:
        return {name: spec for name, spec in (("dev", self.dev), ("test", self.test)) if spec}


class CostSpec(Options):
    miss: float = Field(default=1.0, gt=0)
    false_alarm: float = Field(default=0.1, gt=0)
    p_target: float = Field(default=0.02, gt=0, lt=1)


class Experiment(Options):
    description: str = ""
    task: Any
    corpus: Annotated[OneOrMore[str], Field(min_length=1)]
    corpora: dict[str, Annotated[CorpusSpec, _under("path")]] = {}
    background: str = "default"
    split: Literal["dev", "test", "all", "whole"] | None = None
    splits: SplitsSpec = SplitsSpec()
    repeats: int | None = Field(default=None, ge=2, le=100)
    """Run each system this often, on training stories that are drawn at random."""
    conditions: OneOrMore[dict[str, Annotated[OneOrMore[Any], Field(min_length=1)]]] = []
    plugins: OneOrMore[str] = []
    systems: Annotated[dict[str, Annotated[dict[str, Any], _under("method")]], Field(min_length=1)]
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
