"""Performing jobs here, in worker processes, or on a Dask cluster. The results do not depend on which."""

import functools
import pickle
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tdtlab.errors import InputError
from tdtlab.plugins import package_digest
from tdtlab.runner.inputs import InputStore, Reading
from tdtlab.runner.jobs import Failure, Job
from tdtlab.tasks.base import Inputs

Work = Sequence[tuple[Job, Reading]]
_CONNECT_SECONDS = 10
_unpacked: dict[str, Inputs] = {}


class Workers:
    """Performs jobs one after another in this process."""

    count = 1

    def __init__(self) -> None:
        self.inputs = InputStore()

    def perform(self, work: Work) -> Iterator[tuple[int, Any]]:
        """Each job's position and result, as they finish."""
        for position, (job, reading) in enumerate(work):
            yield position, job.perform(self.inputs[reading])

    def close(self) -> None:
        pass

    def _packed(self, reading: Reading) -> np.ndarray:
        """The analysed text as one array, which joblib maps into its workers and Dask sends once."""
        return np.frombuffer(pickle.dumps(self.inputs[reading], pickle.HIGHEST_PROTOCOL), np.uint8)


class Processes(Workers):
    def __init__(self, count: int) -> None:
        import joblib

        super().__init__()
        self.count = joblib.effective_n_jobs(count)

    def perform(self, work: Work) -> Iterator[tuple[int, Any]]:
        import joblib
        from joblib.externals.loky.process_executor import TerminatedWorkerError

        # A worker that has loaded several streams looks to loky like a leak. It is replaced, and no work is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        packed: dict[str, np.ndarray] = {}

        def calls(positions: Sequence[int]) -> Iterator[Any]:
            for position in positions:
                job, reading = work[position]
                if reading.key not in packed:
                    packed[reading.key] = self._packed(reading)
                yield joblib.delayed(_perform)(
                    position, job, reading.key, packed[reading.key], package_digest("tdtlab")
                )

        parallel = functools.partial(joblib.Parallel, self.count, return_as="generator_unordered", batch_size=1)
        waiting = dict.fromkeys(range(len(work)))
        try:
            for position, result in parallel()(list(calls(list(waiting)))):
                del waiting[position]
                yield position, result
        except TerminatedWorkerError:
            for position in waiting:  # one at a time, to find which job kills its worker
                try:
                    yield from parallel()(calls([position]))
                except TerminatedWorkerError:
                    yield position, Failure("its worker process died, as from a crash or a lack of memory")


class Cluster(Workers):
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError('--scheduler needs Dask. In a clone of tdtlab, run: pip install ".[dask]"') from None
        super().__init__()
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
        self.count = max(2, sum(self._client.nthreads().values()))
        self._sent: dict[str, Any] = {}

    def perform(self, work: Work) -> Iterator[tuple[int, Any]]:
        from distributed import as_completed

        if self._client.status == "closed":  # a page is asked for after the run
            yield from super().perform(work)
            return
        positions = {}
        for position, (job, reading) in enumerate(work):
            if reading.key not in self._sent:
                # As a task and not scattered, so that the scheduler can send it again if a worker dies.
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", "Sending large graph")
                    self._sent[reading.key] = self._client.submit(np.asarray, self._packed(reading), pure=False)
            arguments = (position, job, reading.key, self._sent[reading.key], package_digest("tdtlab"))
            positions[self._client.submit(_perform, *arguments, pure=False)] = position
        for future in as_completed(positions, loop=self._client.loop):
            try:
                yield future.result()
            except Exception as error:
                yield (
                    positions[future],
                    Failure(f"the cluster could not run it: {type(error).__name__}: {error}"),
                )

    def close(self) -> None:
        self._client.close()


def start_workers(jobs: int, scheduler: str | None) -> Workers:
    if jobs == 0:
        raise InputError("jobs is 0, but should be 1 or more, or -1 for one on each core")
    return Cluster(scheduler) if scheduler else Workers() if jobs == 1 else Processes(jobs)


def _perform(position: int, job: Job, key: str, packed: np.ndarray, version: str) -> tuple[int, Any]:
    if version != package_digest("tdtlab"):
        return position, Failure("a worker has another version of tdtlab. Install the same one everywhere")
    inputs = _unpacked.get(key) or pickle.loads(packed.data)
    _unpacked[key] = inputs
    for stale in list(_unpacked)[:-4]:
        _unpacked.pop(stale, None)
    return position, job.perform(inputs)
