"""`expect:` holds an experiment to stated figures."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from pydantic import Field

from tdtlab.errors import InputError, unknown
from tdtlab.results.scoreboard import Scoreboard
from tdtlab.settings.describing import as_yaml, has_values
from tdtlab.settings.parameters import Options, SettingError


class Expectation(Options):
    system: str
    measure: str
    value: Decimal | None = None
    within: float | None = Field(None, ge=0)
    """By default, half a unit in the last place that `value` is written to."""
    at_most: float | None = None
    at_least: float | None = None
    condition: dict[str, Any] = {}

    @classmethod
    def of(cls, given: dict[str, Any], cells: Sequence[tuple[str, dict[str, Any]]]) -> Expectation:
        """Keys that name conditions pick the rows that it is about. It is about all that they leave."""
        condition = {key: value for key, value in given.items() if key in cells[0][1]}
        own = {key: value for key, value in given.items() if key not in condition}
        expectation = cls.checked(own | {"condition": condition})
        if expectation.value is None and expectation.at_most is None and expectation.at_least is None:
            raise InputError("needs a `value`, an `at_most` or an `at_least`")
        if expectation.system not in (systems := {system for system, _ in cells}):
            raise SettingError(("system",), unknown("system", expectation.system, systems))
        if not any(expectation._covers(*cell) for cell in cells):
            raise InputError(f"no run has the conditions {as_yaml(condition)}")
        return expectation

    def _covers(self, system: str, condition: dict[str, Any]) -> bool:
        return system == self.system and has_values(condition, self.condition)

    def misses(self, results: Scoreboard) -> list[str]:
        wanted = []
        if self.value is not None:
            within = 0.5 * 10 ** int(self.value.as_tuple().exponent) if self.within is None else self.within
            wanted.append((f"{self.value} within {within:g}", float(self.value) - within, float(self.value) + within))
        if self.at_most is not None:
            wanted.append((f"at most {self.at_most:g}", -float("inf"), self.at_most))
        if self.at_least is not None:
            wanted.append((f"at least {self.at_least:g}", self.at_least, float("inf")))
        found = [
            (entry, results.measurement(entry, self.measure).value)
            for entry in results.entries
            if self._covers(entry.system, entry.condition)
        ]
        return [
            f"{entry}: {self.measure} is {'undefined' if value is None else format(value, '.6g')}, expected {words}"
            for entry, value in found
            for words, low, high in wanted
            if value is None or not low - 1e-12 <= value <= high + 1e-12
        ]
