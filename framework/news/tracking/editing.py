"""Turning a command's seeds and feedback into edits of the topics, and telling the user what those do."""

from collections import defaultdict
from collections.abc import Sequence

from tdtlab.errors import InputError, quoted, some
from tdtlab.messages import say, warn
from tdtlab.news.batch import Batch
from tdtlab.news.session import Session
from tdtlab.news.state.stories import text_digest
from tdtlab.news.tracking.queries import check_keywords
from tdtlab.news.tracking.seeds import Seed
from tdtlab.news.tracking.topics import Edit, Topic
from tdtlab.text.languages import language_named


def set_topics(
    session: Session, seeds: Sequence[Seed], batch: Batch | None, retire: Sequence[str], drop: Sequence[str]
) -> None:
    """Bring the topics in line with a command's seeds. `batch` has its stories, unless they come by a pipe."""
    topics = session.engine.topics
    if not session.engine.reader.with_columns:
        seeds = [seed._replace(columns="null") for seed in seeds]
    seeds = _in_language_of(batch, _locate(session, seeds, batch))
    new = [seed for seed in seeds if seed.topic not in topics or not topics[seed.topic].knows(seed)]
    for seed in (seed for seed in seeds if seed.keywords):
        check_keywords(seed, session.engine.method, stored=seed not in new)
    edit = Edit(new, *_superseded(topics, seeds, drop), dropped=drop, retired=retire)
    if any(edit):
        session.edit(edit._asdict())
    if still_retired := [seed.topic for seed in seeds if topics[seed.topic].retired and seed.topic not in retire]:
        say(f"Retired, and so not tracked until given a new seed: {some(dict.fromkeys(still_retired))}")
    if not topics:
        raise InputError("there is nothing to track: give --seeds or --keywords")


def _in_language_of(batch: Batch | None, seeds: list[Seed]) -> list[Seed]:
    """Seeds and keywords that name no language are taken to be in that of the stories, if those all have the same."""
    tags = {story.language for story in batch.corpus.stories} if batch else set()
    languages = set(map(language_named, tags)) - {""}
    if len(languages) != 1 or languages == {"english"}:
        return seeds
    return [seed._replace(language=seed.language or min(languages)) if seed.has_text else seed for seed in seeds]


def _locate(session: Session, seeds: Sequence[Seed], batch: Batch | None) -> list[Seed]:
    """Turn the seeds that are stories of the stream into references: by number, or by id if they are still to come."""
    rows = {story.id: row for row, story in enumerate(batch.corpus.stories)} if batch else {}
    located = []
    for seed in seeds:
        if seed.keywords and seed.text in rows and not seed.text.isalpha():
            raise InputError(f"the keywords {quoted(seed.text)} are a story's id. To make it a seed, give it in a list")
        numbers = session.store.numbers(seed.id) if session.store else {}
        coming = batch.story(rows[seed.id]) if batch and seed.id in rows else None
        if coming and session.store and session.store.has_forgotten(coming):
            located.append(seed if seed.has_text else seed._replace(title=coming.title, text=coming.text))
        elif coming and seed.could_be(coming):
            located.append(Seed(seed.topic, seed.id, number=numbers.get(text_digest(coming))))
        else:
            earlier = (
                number for number in reversed(numbers.values()) if seed.could_be(*session.logged_stories([number]))
            )
            number = next(earlier, None)
            located.append(seed if number is None else Seed(seed.topic, seed.id, number=number))
    missing = [seed.id for seed in located if not seed.has_text and seed.id not in rows]
    if forgotten := [seed.id for seed in located if seed.id in missing and _is_forgotten(session, seed)]:
        raise InputError(
            f"{session.request.state} has forgotten the seeds {some(map(quoted, forgotten))}. Give their text"
        )
    if missing and batch and not session.request.state:
        example = f", whose ids look like {quoted(next(iter(rows)))}" if rows else ""
        raise InputError(f"the seeds {some(map(quoted, dict.fromkeys(missing)))} are not among the stories{example}")
    return list(dict.fromkeys(located))


def _is_forgotten(session: Session, seed: Seed) -> bool:
    """Whether a seed that is new to its topic names a story that a state has forgotten."""
    topic = session.engine.topics.get(seed.topic)
    is_new = seed.number is None and not (topic and topic.knows(seed))
    return bool(is_new and session.store and session.store.has_forgotten_id(seed.id))


def _superseded(
    topics: dict[str, Topic], seeds: Sequence[Seed], drop: Sequence[str]
) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """Find and report the stored seeds that these leave out. Return an `Edit`'s `replaced` and `unnamed`.

    New keywords replace the old. An awaited id that is left out was probably mistyped. An example story is kept,
    with a notice if new text may have been meant to correct it.
    """
    by_topic = defaultdict(list)
    for seed in seeds:
        if seed.topic in topics:
            by_topic[seed.topic].append(seed)
    replaced, unnamed = [], []
    for name, topic_seeds in by_topic.items():
        topic, ids = topics[name], {seed.id for seed in topic_seeds}
        has_new_text = any(seed.has_text and not seed.keywords and not topic.knows(seed) for seed in topic_seeds)
        for old in (seed for seed in topic.external_seeds if seed.id not in ids):
            if old.keywords and any(seed.keywords for seed in topic_seeds):
                say(f"The topic {quoted(name)} has new keywords, which replace {quoted(old.text)}.")
                replaced.append((name, old.id))
            elif has_new_text and not old.keywords and old.id not in drop:
                say(
                    f"The topic {quoted(name)} also keeps its seed {quoted(old.story.full_text)}. "
                    f"--retire-seed {old.id} takes that out."
                )
        if left_out := [id for id in topic.waiting if id not in ids]:
            say(f"The topic {quoted(name)} no longer waits for {some(left_out)}, which its seeds do not name now.")
            unnamed += [(name, id) for id in left_out]
    return replaced, unnamed


def apply_feedback(session: Session, topic: str, confirm: Sequence[str], reject: Sequence[str]) -> None:
    """Confirm and reject stories of the state. An id that has been used for several stories means the latest."""
    assert session.store
    session.engine.topic(topic)  # refuses an unknown one
    if both := sorted({*confirm} & {*reject}):
        raise InputError(f"{some(both)} cannot be both confirmed and rejected")
    numbers = {id: max(session.store.numbers(id).values(), default=-1) for id in (*confirm, *reject)}
    if unseen := [id for id, number in numbers.items() if number < 0]:
        fate = "has forgotten the" if all(map(session.store.has_forgotten_id, unseen)) else "has seen no"
        raise InputError(f"{session.request.state} {fate} story with the id {some(map(quoted, unseen))}")
    seeds = [Seed(topic, id, number=numbers[id]) for id in confirm]
    session.edit(Edit(seeds, rejected=[(topic, id, numbers[id]) for id in reject], is_feedback=True)._asdict())
    if reject and not session.engine.method.learns_from_off_topic:
        warn(
            f"{session.method_name} does not learn from off-topic stories, so a rejection only undoes a seed, or "
            "what was learned from a match."
        )
    say(f"{topic}: {len(confirm)} confirmed and {len(reject)} rejected. Later stories are scored accordingly.")
    report_waiting(session)


def report_waiting(session: Session) -> None:
    for name, topic in session.engine.topics.items():
        if topic.waiting and not topic.retired:
            warn(f"The topic {quoted(name)} is waiting for seeds that have not arrived: {some(topic.waiting)}")
