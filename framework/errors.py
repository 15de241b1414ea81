"""The errors that users see, and the wording that they share."""

import difflib
from collections.abc import Callable, Iterable


class InputError(ValueError):
    """Something is wrong with what the user gave. The message says where, what and what is allowed."""


class Unsupported(InputError):
    """The data lacks something that a method or a condition needs."""


class PluginError(RuntimeError):
    """A method broke the contract of its interface."""


Report = Callable[[InputError], None]
"""Is told of a damaged line. If it returns, the reader goes on to the next."""


def refuse(error: InputError) -> None:
    """The `Report` for a file, which can be mended and read again."""
    raise error from None


def unknown(kind: str, found: object, allowed: Iterable[str]) -> str:
    """Words for a name that is not among the allowed ones, with the nearest of them."""
    choices = sorted(allowed)
    by_folded_name = {choice.casefold(): choice for choice in choices}
    near = difflib.get_close_matches(str(found)[:100].casefold(), by_folded_name, n=2)
    hint = f" Did you mean {' or '.join(repr(by_folded_name[name]) for name in near)}?" if near else ""
    return f"unknown {kind} {quoted(found)}.{hint} Allowed: {some(choices, 40) or 'none'}"


def how_to_install(extra: str) -> str:
    """Name the extra's own packages, which works however tdtlab itself was installed."""
    from importlib.metadata import requires

    lines = (line.partition(";") for line in requires("tdtlab") or ())
    packages = " ".join(f'"{package.strip()}"' for package, _, marker in lines if f'"{extra}"' in marker)
    return f"Install the {extra} extra, or run: pip install {packages}"


def quoted(value: object, limit: int = 80) -> str:
    text = repr(value)
    return text if len(text) <= limit else text[:limit] + "..."


def some(names: Iterable[str], limit: int = 5) -> str:
    """The first few names, and how many more there are."""
    listed = list(names)
    more = f" and {len(listed) - limit:,} more" if len(listed) > limit else ""
    return ", ".join(listed[:limit]) + more
