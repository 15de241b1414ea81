"""Another tool's output, which stands in for a method."""

from pathlib import Path
from typing import Any, Literal, Self

from tdtlab.errors import InputError
from tdtlab.scoring.trials import Trials
from tdtlab.settings.describing import as_yaml
from tdtlab.settings.parameters import Options, SettingError
from tdtlab.tasks.base import Task

_SPLIT = "{split}"


class GivenOutput(Options):
    output: Any
    """A path, in which `{split}` stands for the split's name, or rows in memory."""
    threshold: float | Literal["tune"] | None = None
    """Accept the scores above it, whatever the tool decided."""

    @classmethod
    def of(
        cls, settings: dict[str, Any], condition: dict[str, Any], of_method: dict[str, Any], folder: Path, task: Task
    ) -> Self:
        """`of_method` are the conditions that only a method could take."""
        if extra := [key for key in settings if key not in cls.model_fields]:
            raise SettingError((extra[0],), "a system that is an `output` file takes no other key but `threshold`")
        if of_method:
            raise InputError(f"an `output` file has no parameter {next(iter(of_method))!r} for a condition to set")
        given = cls.checked(settings)
        if given.threshold is not None and task.outcome_type is not Trials:
            raise SettingError(("threshold",), "applies to scores, and this task judges clusters")
        if not isinstance(name := given.output, str):
            return given
        for key, value in condition.items():
            name = name.replace(f"{{{key}}}", as_yaml(value))
        given = given.model_copy(update={"output": folder / Path(name).expanduser()})
        if _SPLIT not in name:
            given.source("")
        return given

    def source(self, split: str) -> Any:
        """The path or the rows for a split."""
        if not isinstance(self.output, Path):
            return self.output
        if not (path := Path(str(self.output).replace(_SPLIT, split))).is_file():
            raise SettingError(("output",), f"there is no file {path}")
        return path
