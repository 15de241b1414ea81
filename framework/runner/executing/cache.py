"""Finished work, kept under a digest of all that it depends on. The folder is safe to delete."""

import functools
from importlib.metadata import version
from pathlib import Path

import orjson

from tdtlab import storage
from tdtlab.messages import warn
from tdtlab.plugins import dependencies
from tdtlab.plugins.versions import package_digest
from tdtlab.runner.executing.inputs import InputSpec
from tdtlab.runner.executing.jobs import Done, Job, Run
from tdtlab.scoring.stored import read_outcome, write_outcome


@functools.cache
def library_versions() -> dict[str, str]:
    names = ("tdtlab", "numpy", "scipy", "numba", "PyStemmer", "regex", "stop-words")
    return {name: version(name) for name in names}


class Cache:
    def __init__(self, reuse: bool) -> None:
        self._reuse = reuse
        self._writable = True

    def get(self, job: Job, key: str) -> Done | None:
        if not self._reuse or not _cacheable(job):
            return None
        path = self._path(job, key)
        try:
            result, (read, seconds) = read_outcome(path) if isinstance(job, Run) else orjson.loads(path.read_bytes())
        except storage.DAMAGED:
            return None
        return Done(result, read, seconds) if dependencies.unchanged(read) else None

    def put(self, job: Job, key: str, done: Done) -> None:
        if not self._writable or not _cacheable(job):
            return
        path = self._path(job, key)
        try:
            if isinstance(job, Run):
                write_outcome(path, done.result, done[1:])
            else:
                storage.write_file(path, orjson.dumps([done.result, done[1:]]))
        except OSError as error:
            self._writable = False
            warn(f"Cannot write to the cache in {path.parent} ({error.strerror}), so work from here on is not kept.")

    def key(self, job: Job, spec: InputSpec) -> str | None:
        """A digest of the job, or None if the method's code cannot be known. What a plugin read is checked apart."""
        if not _cacheable(job):
            return None
        methods = [[method.parameters, method.digest] for method in job.methods]
        settings = [job.code.digest, job.task.digest, methods, job.settings]
        libraries = dependencies.installed_libraries() if job.code.foreign else library_versions()
        return storage.digest(type(job).__name__, settings, spec.key, package_digest("tdtlab"), libraries)[:32]

    def _path(self, job: Job, key: str) -> Path:
        return storage.home() / "cache" / "runs" / f"{key}.{'npz' if isinstance(job, Run) else 'json'}"


def _cacheable(job: Job) -> bool:
    return bool(job.code.digest and job.task.digest)
