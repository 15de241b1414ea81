"""Another tool's answers to the trials of tracking."""

from collections.abc import Sequence

from tdtlab.corpus.model import Corpus
from tdtlab.errors import InputError, quoted, some
from tdtlab.messages import warn
from tdtlab.scoring.output_tables import OutputTable
from tdtlab.scoring.ranking import trec_name
from tdtlab.scoring.trials import Trials


def answers_in(table: OutputTable, blank: Trials, stream: Corpus) -> Trials:
    wanted = [(name, row) for topic, name in enumerate(blank.topics) for row in blank.stories[blank.of(topic)].tolist()]
    if "decision" not in table.values:
        return _ranking_in(table, blank, wanted, stream)
    given = zip(table.values["topic"], table.positions("story", stream), strict=True)
    return table.answering(
        blank, given, wanted, lambda key: f"topic {quoted(key[0])} with story {quoted(stream.stories[key[1]].id)}"
    )


def _ranking_in(table: OutputTable, blank: Trials, wanted: Sequence[tuple[str, int]], stream: Corpus) -> Trials:
    """One file may serve dev and test, so the topics and stories of another split are passed over."""
    topic_of = {written: name for name in blank.topics for written in (trec_name(name), name)}
    position = {written: row for row, story in enumerate(stream.stories) for written in (trec_name(story.id), story.id)}
    keys = zip(map(topic_of.get, table.values["topic"]), map(position.get, table.values["story"]), strict=True)
    row_of = {key: row for row, key in enumerate(keys)}
    name, answered = table.source.name, {topic for topic, row in row_of if topic and row is not None}
    if not answered:
        raise InputError(
            f"{name} lists no trial of this split. It starts with the topic {quoted(table.values['topic'][0])} and the "
            f"story {quoted(table.values['story'][0])}, but those here are like {quoted(blank.topics[0])} and "
            f"{quoted(stream.stories[0].id)}"
        )
    if silent := [topic for topic in blank.topics if topic not in answered]:
        warn(f"{name} lists nothing for {len(silent):,} of the {len(blank.topics):,} topics: {some(silent)}.")
    if foreign := [
        story
        for topic, story in zip(table.values["topic"], table.values["story"], strict=True)
        if topic in topic_of and story not in position
    ]:
        warn(f"{name}: passed over {len(foreign):,} rows whose story is not in this split: {some(foreign, 3)}.")
    return table.ranking(blank, row_of, wanted)
