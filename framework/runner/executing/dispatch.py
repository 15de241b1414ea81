"""Getting a batch of jobs done: from the cache where possible, and otherwise by the workers."""

import math
from collections import ChainMap, Counter, defaultdict
from typing import Any

from tdtlab.messages import progress, say
from tdtlab.plugins import dependencies
from tdtlab.runner.executing.cache import Cache
from tdtlab.runner.executing.jobs import Done, Failure
from tdtlab.runner.executing.workers import Work, Workers
from tdtlab.scoring.trials import join_trials


def perform(work: Work, workers: Workers, cache: Cache, doing: str) -> list[Done]:
    """Each job's result, from the cache or the workers. Each is kept as soon as it is whole."""
    keys = [cache.key(job, spec) or str(position) for position, (job, spec) in enumerate(work)]
    distinct = dict(zip(keys, work, strict=True))
    results = {key: done for key, (job, _) in distinct.items() if (done := cache.get(job, key))}
    waiting = {key: distinct[key] for key in distinct if key not in results}
    if distinct:
        kept = f", {len(distinct) - len(waiting):,} from the cache" if len(waiting) < len(distinct) else ""
        say(f"{doing}: {len(distinct):,} {'job' if len(distinct) == 1 else 'jobs'}{kept}")
    # With too few jobs to keep the workers busy, their topics or grid points are shared out.
    shares = math.ceil(workers.count / max(len(waiting), 1))
    parts = [(key, (part, spec)) for key, (job, spec) in waiting.items() for part in job.parts(shares)]
    needed = Counter(key for key, _ in parts)
    finished: dict[str, dict[int, Done]] = defaultdict(dict)
    for position, done in progress(workers.perform([part for _, part in parts]) if parts else (), len(parts), doing):
        key, (job, _) = parts[position]
        finished[key][position] = done
        if len(finished[key]) == needed[key]:
            in_order = [part for _, part in sorted(finished.pop(key).items())]
            read = ChainMap(
                *(part.read for part in reversed(in_order)), dependencies.stamps() if job.code.foreign else {}
            )
            seconds = sum(part.seconds for part in in_order)
            results[key] = Done(_joined([part.result for part in in_order]), dict(read), seconds)
            if not isinstance(results[key].result, Failure):
                cache.put(job, key, results[key])
    return [results[key] for key in keys]


def _joined(parts: list[Any]) -> Any:
    failure = next((part for part in parts if isinstance(part, Failure)), None)
    if failure or len(parts) == 1:
        return failure or parts[0]
    return [point for part in parts for point in part] if isinstance(parts[0], list) else join_trials(parts)
