"""Finished work, kept under a digest of all that it depends on. The folder is safe to delete."""

import functools
from importlib.metadata import version
from pathlib import Path
from typing import Any

import orjson

from tdtlab import storage
from tdtlab.messages import warn
from tdtlab.plugins import package_digest
from tdtlab.runner.inputs import Reading
from tdtlab.runner.jobs import Job, Run
from tdtlab.scoring.stored import read_outcome, write_outcome


@functools.cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in ("tdtlab", "numpy", "scipy", "numba", "scikit-learn", "PyStemmer", "regex")}


class Cache:
    def __init__(self, reuse: bool) -> None:
        self._reuse = reuse
        self._writable = True

    def get(self, job: Job, key: str) -> Any:
        if not self._reuse or not _cacheable(job):
            return None
        path = self._path(job, key)
        try:
            return orjson.loads(path.read_bytes()) if not isinstance(job, Run) else read_outcome(path)[0]
        except storage.DAMAGED:
            return None

    def put(self, job: Job, key: str, result: Any) -> None:
        if not self._writable or not _cacheable(job):
            return
        path = self._path(job, key)
        try:
            if not isinstance(job, Run):
                storage.write_file(path, orjson.dumps(result))
            else:
                write_outcome(path, result)
        except OSError as error:
            self._writable = False
            warn(f"Cannot write to the cache in {path.parent} ({error.strerror}), so work from here on is not kept.")

    def key(self, job: Job, reading: Reading) -> str | None:
        """A digest of all that the result depends on, or None if the method's code cannot be known."""
        if not _cacheable(job):
            return None
        settings = {name: list(value) if isinstance(value, tuple) else value for name, value in vars(job).items()}
        settings |= {"method": job.method and [job.method.name, job.method.version], "task": job.task.digest}
        return storage.digest(settings, reading.key, package_digest("tdtlab"), library_versions())[:32]

    def _path(self, job: Job, key: str) -> Path:
        return storage.home() / "cache" / "runs" / f"{key}.{'npz' if isinstance(job, Run) else 'json'}"


def _cacheable(job: Job) -> bool:
    return job.method is None or job.method.version is not None
