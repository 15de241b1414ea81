"""Values that users may write in more than one way."""

from numbers import Integral
from typing import Any

_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def as_list(names: Any) -> list[str]:
    """One name or several, as a list of texts."""
    return [str(name) for name in ([names] if isinstance(names, str | Integral) else names)]


def as_switch(value: Any) -> bool | None:
    """What a bool or a word for one stands for. None for any other value."""
    return _SWITCHES.get(str(value).casefold()) if isinstance(value, str | bool) else None
