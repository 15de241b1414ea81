"""Users' plugin files, and loading them here or in a worker."""

import ast
import atexit
import importlib
import shutil
import sys
import tempfile
import traceback
import types
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tdtlab import registry, storage
from tdtlab.errors import InputError
from tdtlab.messages import warn
from tdtlab.plugins import dependencies

_loaded: dict[str, PluginFile] = {}
_outdated: set[str] = set()
_folders: dict[str, None] = {}


@dataclass(frozen=True)
class PluginFile:
    """A plugin's source with that of the modules beside it which it imports, so that it can travel."""

    path: Path
    sources: dict[str, bytes]

    @classmethod
    def read(cls, path: Path) -> PluginFile:
        sources: dict[str, bytes] = {}
        waiting = [path]
        while waiting:
            file = waiting.pop()
            name = file.relative_to(path.parent).as_posix()
            if name in sources:
                continue
            try:
                sources[name] = file.read_bytes()
                tree = ast.parse(sources[name], str(file))
            except OSError as error:
                raise InputError(f"cannot read the plugin {file}: {error.strerror}") from None
            except (SyntaxError, ValueError) as error:
                raise InputError(f"{file} is not valid Python: {error}") from None
            for module in _imported(tree):
                waiting += [*path.parent.glob(f"{module}.py"), *path.parent.glob(f"{module}/**/*.py")]
        return cls(path, sources)

    @property
    def module(self) -> str:
        return dependencies.PLUGIN_PREFIX + self.path.stem

    @property
    def digest(self) -> str:
        return storage.digest(*(part for name in sorted(self.sources) for part in (name, self.sources[name])))

    def load(self) -> None:
        """Run the file, unless this very code has been run in this process and all that it read is unchanged."""
        if (stale := dependencies.forget_if_changed()) is not None:
            _outdated.update(_loaded)
            _forget(stale)
        if _loaded.get(self.module) == self and self.module not in _outdated:
            return
        path = self._on_this_machine()
        if str(path.parent) not in sys.path:
            _folders[str(path.parent)] = None
        files = {str(Path(folder, name)) for folder in (str(path.parent), *_folders) for name in self.sources}
        modules = dependencies.module_files()
        _forget({self.module, *(name for name, file in modules.items() if file in files and name != "__main__")})
        # After the libraries, but before the folders of plugins that were loaded earlier.
        ours = sorted(_folders, key=lambda folder: folder != str(path.parent))
        sys.path[:] = [*(folder for folder in sys.path if folder not in _folders), *ours]
        importlib.invalidate_caches()
        module = sys.modules[self.module] = types.ModuleType(self.module)
        module.__file__ = str(path)
        dependencies.note_variables(self.sources[self.path.name])
        try:
            with dependencies.watching():
                exec(compile(self.sources[self.path.name], str(path), "exec"), vars(module))
        except Exception as error:
            raise InputError(f"the plugin {self.path} failed to load: {describe_failure(error)}") from None
        _loaded[self.module] = self
        _outdated.discard(self.module)

    def _on_this_machine(self) -> Path:
        if self.path.is_file() and self.read(self.path) == self:
            return self.path
        folder = Path(tempfile.mkdtemp(prefix=dependencies.PLUGIN_PREFIX))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        for name, source in self.sources.items():
            storage.write_file(folder / name, source)
        return folder / self.path.name


def name_plugins(files: Sequence[PluginFile]) -> None:
    """Say what code is about to run, since an experiment that lists it may be someone else's."""
    if names := dict.fromkeys(str(file.path.parent / name) for file in files for name in file.sources):
        warn(f"This experiment runs code with your rights, from: {', '.join(names)}")


def load_plugins(files: Sequence[PluginFile]) -> None:
    paths = {file.module: file.path for file in files}
    for file in files:
        if file.path != paths[file.module]:
            raise InputError(f"the plugins {file.path} and {paths[file.module]} have the same name. Rename one")
    for file in files:
        file.load()


def _forget(modules: set[str]) -> None:
    for name in modules:
        sys.modules.pop(name, None)
        for each in registry.ALL:
            each.forget(name)


def _imported(tree: ast.AST) -> set[str]:
    names = [alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and node.module]
    return {name.partition(".")[0] for name in names} - {"tdtlab"}


def loaded_plugins() -> list[PluginFile]:
    return list(_loaded.values())


def describe_failure(error: BaseException) -> str:
    """The error, and the innermost line that is not in an installed library."""
    frames = traceback.extract_tb(error.__traceback__)
    library = (*map(str, dependencies.own_folders()), sys.prefix, sys.base_prefix, "<")
    own = [
        frame for frame in frames if not frame.filename.startswith(library) and "site-packages" not in frame.filename
    ]
    where = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}"[:1000] + where
