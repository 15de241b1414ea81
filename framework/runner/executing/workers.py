"""Performing jobs here, in worker processes, or on a Dask cluster. The results do not depend on which."""

import contextlib
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import methodcaller
from pathlib import Path
from typing import Any

import numpy as np

from tdtlab.errors import InputError, how_to_install, some
from tdtlab.plugins.driving import Inputs
from tdtlab.plugins.files import PluginFile, describe_failure, load_plugins
from tdtlab.plugins.versions import package_digest
from tdtlab.runner.executing.inputs import InputSpec, InputStore
from tdtlab.runner.executing.jobs import Done, Failure, Job
from tdtlab.storage import digest
from tdtlab.threads import side_by_side

Work = Sequence[tuple[Job, InputSpec]]
_CONNECT_SECONDS = 10
_WATCH_SECONDS = 0.2
_QUIET_TRACKER = "ignore:resource_tracker"
_unpacked: dict[str, Inputs] = {}
_LOADING = threading.Lock()


class Workers:
    """Performs jobs in this process."""

    count = 1

    def __init__(self) -> None:
        self.inputs = InputStore()

    def perform(self, work: Work) -> Iterator[tuple[int, Done]]:
        """Each job's position and result, as they finish."""
        positions = iter(range(len(work)))
        for (_, in_threads), run in groupby(work, lambda each: (each[1].key, each[0].suits_threads)):
            jobs, specs = zip(*run, strict=True)
            perform = methodcaller("perform", self.inputs[specs[0]])
            for done in side_by_side(perform, jobs) if in_threads else map(perform, jobs):
                yield next(positions), done

    def close(self) -> None:
        pass

    def _packed(self, spec: InputSpec) -> np.ndarray:
        """The analysed text as one array, which joblib maps into its workers and Dask sends once."""
        return np.frombuffer(pickle.dumps(self.inputs[spec], pickle.HIGHEST_PROTOCOL), np.uint8)


class Processes(Workers):
    def __init__(self, count: int) -> None:
        import joblib

        super().__init__()
        self.count = joblib.effective_n_jobs(count)
        # The process that tidies up after a stopped run gets these options, and would report its work as leaks.
        if _QUIET_TRACKER not in sys.warnoptions:
            sys.warnoptions.append(_QUIET_TRACKER)

    def perform(self, work: Work) -> Iterator[tuple[int, Done]]:
        import joblib
        from joblib.externals.loky.process_executor import TerminatedWorkerError

        # A worker that has loaded several streams looks to loky like a leak. It is replaced, and no work is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        packed: dict[str, np.ndarray] = {}

        def calls(positions: Sequence[int]) -> Iterator[Any]:
            for position in positions:
                job, spec = work[position]
                if spec.key not in packed:
                    packed[spec.key] = self._packed(spec)
                yield joblib.delayed(_perform)(
                    position, _sendable(job), spec.key, packed[spec.key], package_digest("tdtlab")
                )

        # Workers are used again by later runs, unless these arguments differ.
        surroundings = digest(os.fsencode(Path.cwd()), ascii(dict(os.environ)))
        starting = {"initializer": _start_worker, "initargs": (os.getpid(), surroundings)}

        def parallel(positions: Sequence[int]) -> Any:
            prepared = list(calls(positions))
            with _interrupt_held_back():
                return joblib.Parallel(self.count, return_as="generator_unordered", batch_size=1, **starting)(prepared)

        waiting = dict.fromkeys(range(len(work)))
        try:
            for position, result in parallel(list(waiting)):
                del waiting[position]
                yield position, result
        except TerminatedWorkerError:
            for position in waiting:  # one at a time, to find which job kills its worker
                try:
                    yield from parallel([position])
                except TerminatedWorkerError:
                    yield position, Done(Failure("its worker process died, as from a crash or a lack of memory"), {})


class Cluster(Workers):
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(f"--scheduler needs Dask. {how_to_install('dask')}") from None
        super().__init__()
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
        self.count = max(2, sum(self._client.nthreads().values()))
        self._sent: dict[str, Any] = {}

    def perform(self, work: Work) -> Iterator[tuple[int, Done]]:
        from distributed import as_completed

        positions = {}
        for position, (job, spec) in enumerate(work):
            if spec.key not in self._sent:
                # As a task and not scattered, so that the scheduler can send it again if a worker dies.
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", "Sending large graph")
                    self._sent[spec.key] = self._client.submit(np.asarray, self._packed(spec), pure=False)
            arguments = (position, _sendable(job), spec.key, self._sent[spec.key], package_digest("tdtlab"))
            positions[self._client.submit(_perform, *arguments, pure=False)] = position
        for future in as_completed(positions, loop=self._client.loop):
            try:
                yield future.result()
            except Exception as error:
                failure = Failure(f"the cluster could not run it: {type(error).__name__}: {error}")
                yield positions[future], Done(failure, {})

    def close(self) -> None:
        self._client.close()


def start_workers(jobs: int, scheduler: str | None) -> Workers:
    if jobs == 0:
        raise InputError("jobs is 0, but should be 1 or more, or -1 for one on each core")
    if scheduler:
        return Cluster(scheduler)
    return Workers() if jobs == 1 else Processes(jobs)


@contextlib.contextmanager
def _interrupt_held_back() -> Iterator[None]:
    """Workers that start meanwhile inherit this, so that Ctrl-C cannot catch them in their imports."""
    if os.name != "posix":
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # starting it later would let the signal through
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker(parent: int, surroundings: str) -> None:
    """Leave Ctrl-C to the parent, and end when it does, however it does."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _sendable(job: Job) -> tuple[Sequence[PluginFile], bytes]:
    """A job names classes that a worker has only once it has loaded the plugins. Those of a notebook travel whole."""
    import cloudpickle

    try:
        return job.plugins, cloudpickle.dumps(job)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"{some(map(repr, job.methods), 1)} cannot be sent to workers ({error}). Use one job"
        ) from None


def _perform(
    position: int, sent: tuple[Sequence[PluginFile], bytes], key: str, packed: np.ndarray, version: str
) -> tuple[int, Done]:
    if version != package_digest("tdtlab"):
        return position, Done(Failure("a worker has another version of tdtlab. Install the same one everywhere"), {})
    plugins, pickled = sent
    try:
        with _LOADING:  # a Dask worker runs jobs in threads
            load_plugins(plugins)
            job = pickle.loads(pickled)
    except Exception as error:
        return position, Done(Failure(f"a worker could not load it: {describe_failure(error)}"), {})
    inputs = _unpacked.get(key) or pickle.loads(packed.data)
    _unpacked[key] = inputs
    for stale in list(_unpacked)[:-4]:
        _unpacked.pop(stale, None)
    return position, job.perform(inputs)
