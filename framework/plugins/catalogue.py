"""Tables of the registered methods and their parameters."""

import inspect

from tdtlab.registry import METHODS, find_method
from tdtlab.report.table import Table
from tdtlab.settings.describing import describe


def methods(name: str | None = None) -> Table:
    """A table of all the registered methods, or of the parameters of one.

    Args:
        name: The method whose parameters are wanted.

    >>> tdtlab.methods("periods").to_frame()["parameter"][0]
    'size'
    """
    if name is None:
        rows = [(each, registry.kind, _summary(registry[each])) for registry in METHODS for each in registry.names()]
        return Table.of("", ["method", "kind", "summary"], rows)
    parameters = list(describe(find_method(name).options()))
    return Table.of("", ["parameter", "allowed", "default", "meaning"], parameters)


def explanation(name: str) -> str:
    return inspect.cleandoc(find_method(name).__doc__ or "")


def _summary(method: type) -> str:
    return inspect.cleandoc(method.__doc__ or "").partition("\n\n")[0]
