"""Topic detection and tracking: follow news events, cluster a stream, and compare methods."""

from importlib.metadata import version

import lazy_loader

# The public names are in __init__.pyi. They load on first use, so that `tdtlab --help` imports no numeric library.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    return version("tdtlab") if name == "__version__" else _load(name)
