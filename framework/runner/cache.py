"""Finished work, kept under a digest of all that it depends on. The folder is safe to delete."""

import functools
from importlib.metadata import version
from pathlib import Path
from typing import Any

import orjson

from tdtlab import dependencies, storage
from tdtlab.messages import warn
from tdtlab.plugins import package_digest
from tdtlab.runner.inputs import Reading
from tdtlab.runner.jobs import Done, Job, Run
from tdtlab.scoring.stored import read_outcome, write_outcome


@functools.cache
def library_versions() -> dict[str, str]:
    names = ("tdtlab", "numpy", "scipy", "numba", "PyStemmer", "regex", "stop-words")
    return {name: version(name) for name in names}


class Cache:
    def __init__(self, reuse: bool) -> None:
        self._reuse = reuse
        self._writable = True

    def get(self, job: Job, key: str) -> Any:
        if not self._reuse or not _cacheable(job):
            return None
        path = self._path(job, key)
        try:
            result, read = read_outcome(path) if isinstance(job, Run) else orjson.loads(path.read_bytes())
        except storage.DAMAGED:
            return None
        return result if dependencies.unchanged(read) else None

    def put(self, job: Job, key: str, done: Done) -> None:
        if not self._writable or not _cacheable(job):
            return
        path = self._path(job, key)
        try:
            if isinstance(job, Run):
                write_outcome(path, *done)
            else:
                storage.write_file(path, orjson.dumps(list(done)))
        except OSError as error:
            self._writable = False
            warn(f"Cannot write to the cache in {path.parent} ({error.strerror}), so work from here on is not kept.")

    def key(self, job: Job, reading: Reading) -> str | None:
        """A digest of the job, or None if the method's code cannot be known. What a plugin read is checked apart."""
        if not _cacheable(job):
            return None
        settings = {name: list(value) if isinstance(value, tuple) else value for name, value in vars(job).items()}
        settings |= {"method": job.method and [job.method.name, job.method.version], "task": job.task.digest}
        libraries = dependencies.installed_libraries() if job.foreign else library_versions()
        return storage.digest(type(job).__name__, settings, reading.key, package_digest("tdtlab"), libraries)[:32]

    def _path(self, job: Job, key: str) -> Path:
        return storage.home() / "cache" / "runs" / f"{key}.{'npz' if isinstance(job, Run) else 'json'}"


def _cacheable(job: Job) -> bool:
    return job.method is None or job.method.version is not None
