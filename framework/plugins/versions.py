"""The version of the code behind a result, so that nothing is reused once that code has changed."""

import functools
import importlib
import inspect
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tdtlab import storage
from tdtlab.plugins import dependencies
from tdtlab.plugins.files import PluginFile
from tdtlab.registry import installs_plugins
from tdtlab.settings.configurable import Configurable, has_plain_parameters


class CodeVersion(NamedTuple):
    digest: str | None
    """None if the code cannot be known, as for a class made in a notebook."""
    foreign: bool
    """Whether any of it is not tdtlab's own."""


def classes_of(plugin: Configurable) -> list[type]:
    return [type(plugin), *plugin.helpers().values()]


def has_foreign_code(plugin: Configurable) -> bool:
    return any(dependencies.is_foreign(each.__module__) for each in classes_of(plugin))


def code_version(plugins: Sequence[Configurable], files: Sequence[PluginFile], *other_modules: str) -> CodeVersion:
    """That of some plugins with their helpers, and of other modules. `files` are the plugin files in use."""
    classes = list(dict.fromkeys(each for plugin in plugins for each in classes_of(plugin)))
    modules = [*(each.__module__ for each in classes), *other_modules]
    digests = [_module_digest(module, files) for module in modules]
    foreign = any(map(dependencies.is_foreign, modules))
    # A class that was made inside a function may depend on more than its file says.
    importable = all(getattr(sys.modules.get(each.__module__), each.__qualname__, None) is each for each in classes)
    known = (
        all(digests)
        and importable
        and all(map(has_plain_parameters, plugins if foreign else filter(_has_helpers, plugins)))
    )
    return CodeVersion(storage.digest(digests, list(map(repr, classes))) if known else None, foreign)


def _has_helpers(plugin: Configurable) -> bool:
    """A built-in's helper may hold a user's object, as an encoder does."""
    return bool(plugin.helpers())


def _module_digest(module: str, files: Sequence[PluginFile]) -> str | None:
    for file in files:
        if module == file.module or f"{module.replace('.', '/')}.py" in file.sources:
            return file.digest
    package = module.partition(".")[0]
    return package_digest(package) if installs_plugins(package) else None


@functools.cache
def package_digest(name: str) -> str:
    """A digest of the code of an installed package or single module."""
    if name == "tdtlab":
        return storage.code_digest(*dependencies.own_folders())
    file = Path(inspect.getfile(importlib.import_module(name)))
    return storage.code_digest(file.parent) if file.name == "__init__.py" else storage.digest(file.read_bytes())
