"""Getting a batch of jobs done: from the cache where possible, and otherwise by the workers."""

import math
from collections import ChainMap, Counter
from typing import Any

from tdtlab.messages import progress, say
from tdtlab.plugins import dependencies
from tdtlab.runner.executing.cache import Cache
from tdtlab.runner.executing.jobs import Done, Failure
from tdtlab.runner.executing.workers import Work, Workers
from tdtlab.scoring.trials import join_trials


def perform(work: Work, workers: Workers, cache: Cache, doing: str) -> list[Any]:
    """Each job's result, from the cache or the workers. Each is kept as soon as it is whole."""
    keys = [cache.key(*each) or str(position) for position, each in enumerate(work)]
    distinct = dict(zip(keys, work, strict=True))
    results = dict(
        zip(distinct, _perform_distinct(list(distinct), list(distinct.values()), workers, cache, doing), strict=True)
    )
    return [results[key] for key in keys]


def _perform_distinct(keys: list[str], work: Work, workers: Workers, cache: Cache, doing: str) -> list[Any]:
    results = [cache.get(job, key) for (job, _), key in zip(work, keys, strict=True)]
    waiting = [position for position, result in enumerate(results) if result is None]
    if work:
        kept = len(work) - len(waiting)
        say(
            f"{doing}: {len(work):,} {'job' if len(work) == 1 else 'jobs'}"
            + (f", {kept:,} from the cache" if kept else "")
        )
    # With too few jobs to keep the workers busy, their topics or grid points are shared out.
    shares = math.ceil(workers.count / max(len(waiting), 1))
    pieces = [(position, part) for position in waiting for part in work[position][0].parts(shares)]
    needed = Counter(position for position, _ in pieces)
    finished: dict[int, dict[int, Done]] = {position: {} for position in waiting}
    performed = workers.perform([(part, work[position][1]) for position, part in pieces]) if pieces else ()
    for piece, result in progress(performed, len(pieces), doing):
        position = pieces[piece][0]
        finished[position][piece] = result
        if len(finished[position]) == needed[position]:
            job, parts = work[position][0], [part for _, part in sorted(finished.pop(position).items())]
            results[position] = _joined([part.result for part in parts])
            read = [dependencies.stamps() if job.code.foreign else {}, *(part.read for part in parts)]
            if not isinstance(results[position], Failure):
                cache.put(job, keys[position], Done(results[position], dict(ChainMap(*reversed(read)))))
    return results


def _joined(parts: list[Any]) -> Any:
    failure = next((part for part in parts if isinstance(part, Failure)), None)
    if failure or len(parts) == 1:
        return failure or parts[0]
    return [point for part in parts for point in part] if isinstance(parts[0], list) else join_trials(parts)
