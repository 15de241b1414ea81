"""Making a corpus of records: each story once, with an id, in time order."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable
from operator import attrgetter

from tdtlab.corpus.dating import stream_times
from tdtlab.corpus.files import collector_paused
from tdtlab.corpus.model import Corpus, Story
from tdtlab.corpus.reading import Reading
from tdtlab.corpus.records import Located
from tdtlab.corpus.stories import StoryMaker, content_digest, derived_id
from tdtlab.errors import InputError, quoted


@collector_paused()
def corpus_from_records(
    name: str,
    records: Iterable[Located],
    make_story: StoryMaker,
    reading: Reading | None = None,
    set_aside: Callable[[Story], Story] | None = None,
) -> Corpus:
    """Make a corpus in time order, with equal times as given. `set_aside` may move a story's text to disk."""
    reading = reading or Reading()
    stories: list[Story] = []
    wheres: list[str] = []  # with `numbers`, the location of each story, in little memory
    numbers = array("q")
    digests_without_id: dict[int, str] = {}
    first_row: dict[str, int] = {}

    def where(row: int) -> str:
        return str(Located(wheres[row], numbers[row], {}))

    for located in records:
        story = make_story(located)
        if not story.id:
            digests_without_id[len(stories)] = content_digest(story)
        elif (row := first_row.setdefault(story.id, len(stories))) != len(stories):
            if not _is_repeat(story, stories[row]):
                raise InputError(
                    f"{located}: the id {quoted(story.id)} is also at {where(row)}. Each story needs its own, "
                    "or else give --column id=none"
                )
            reading.repeats += 1
            continue
        reading.empty += not (story.text or story.title)
        stories.append(set_aside(story) if set_aside else story)
        wheres.append(located.where)
        numbers.append(located.number)
    if stories:
        make_story.check_columns(name)

    def named(row: int) -> str:
        return f"{where(row)} (id {stories[row].id[:100]})" if stories[row].id else where(row)

    written, times = stream_times([story.time for story in stories], where, named, make_story.layout)
    copies: Counter[str] = Counter()
    for row, (story, time) in enumerate(zip(stories, times, strict=True)):
        id = story.id
        while not id or (not story.id and id in first_row):
            id = derived_id(digests_without_id[row], written[row], copies)
        if time is not None or not story.id:
            stories[row] = Story._make((id, story.text, story.title, time, *story[4:]))
    if stories and times[0] is not None:
        stories.sort(key=attrgetter("time"))
    return Corpus(name, stories)


def _is_repeat(story: Story, earlier: Story) -> bool:
    """Whether a story came before, as in downloads that overlap. A text that was set aside keeps its hash."""
    content = attrgetter("title", "time", "topics")
    return content(story) == content(earlier) and hash(story.text) == hash(earlier.text)
