"""How to read a corpus, as an experiment's `corpora` key or the command line gives it."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PlainSerializer

from tdtlab.settings.parameters import OneOrMore, Options, Parameter

FieldName = Literal["id", "text", "title", "time", "source", "topics", "language"]
IN_MEMORY = "(in memory)"


def listed_inputs(inputs: Any) -> list[Any]:
    """Make a list of one input or several. Each is a name or a path, as text, or else rows in memory."""
    if not isinstance(inputs, list | tuple) or any(
        isinstance(row, Mapping) or hasattr(row, "_fields") for row in inputs
    ):
        inputs = [inputs]
    return [os.fspath(source) if isinstance(source, os.PathLike) else source for source in inputs if source is not None]


def _without_rows(inputs: list[Any]) -> list[str]:
    """Replace rows in memory with a placeholder, so that they are never written into a run folder."""
    return [source if isinstance(source, str) else IN_MEMORY for source in inputs]


_Inputs = Annotated[list[Any], BeforeValidator(listed_inputs), PlainSerializer(_without_rows)]


class Layout(Options):
    """What a file of stories may leave unsaid."""

    columns: dict[FieldName, str] = Parameter({}, "The column that holds a field, or none to ignore the field.")
    dates: Literal["day-first", "month-first"] | None = Parameter(None, "How to read 01/02/2024.")
    encoding: str | None = Parameter(None, "The text encoding, if it is guessed wrongly.")


class CorpusSpec(Layout):
    path: Annotated[_Inputs, Field(min_length=1)] = Parameter(
        ..., "Files, folders, data sets or rows in memory, which are joined."
    )
    judgements: _Inputs = Parameter([], "Labels: tables, TREC qrels, or LDC's relevance tables or their folder.")
    start: Any = Field(default=None, alias="from", description="Keep the stories from this time on.")
    before: Any = Parameter(None, "Keep the stories before this time.")
    sources: OneOrMore[str] = Parameter([], "Keep only the stories of these sources.")
    translated: bool = Parameter(True, "LDC: include machine translations of the sources in other languages.")
    transcripts: Literal["manual", "asr"] = Parameter("manual", "LDC: the text of broadcasts, unless a condition says.")
    recogniser: Literal["as1", "as0"] = Parameter("as1", "LDC: the recogniser to prefer where there are two.")
    index: str | None = Parameter(None, "LDC: a NIST index or control file, which picks files and training stories.")


class Condition(Options):
    """The state in which a stream reaches the methods. On any corpus but LDC's it is simulated."""

    transcripts: Literal["manual", "asr"] | None = Parameter(
        None, "Broadcasts as transcribed, or as recognised speech."
    )
    boundaries: Literal["reference", "automatic"] = Parameter(
        "reference", "Broadcasts cut into stories rightly, or by a program."
    )
    medium: Literal["all", "newswire", "broadcast"] = Parameter("all", "Count errors on these stories only.")
    story_language: str = Parameter("all", "Count errors only on the stories in this language.")


class Simulation(Options):
    broadcast_share: float = Parameter(0.5, "The share of programmes that count as broadcasts.", above=0, at_most=1)
    programme: int = Parameter(8, "How many consecutive stories make a programme.", at_least=1)
    word_error_rate: float = Parameter(
        0.25, "Recognition errors for each word of the broadcasts.", at_least=0, at_most=0.9
    )
    missed_boundaries: float = Parameter(0.2, "The share of boundaries that are not found.", at_least=0, at_most=1)
    false_boundaries: float = Parameter(0.5, "Extra boundaries for each story.", at_least=0, at_most=10)
    boundary_shift: float = Parameter(
        0.1, "The deviation of a found boundary, in story lengths.", at_least=0, at_most=1
    )
    seed: int = Parameter(0, "Seeds all of it.", at_least=0)
