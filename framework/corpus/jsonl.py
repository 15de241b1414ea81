"""Corpora in JSON Lines: an object on each line."""

import codecs
from pathlib import Path

import orjson

from tdtlab.corpus.files import numbered_lines
from tdtlab.corpus.model import Corpus
from tdtlab.corpus.records import corpus_from_records
from tdtlab.errors import InputError, quoted


def read_jsonl(path: Path) -> Corpus:
    records, lines = [], []
    for number, line in numbered_lines(path):
        line = line.removeprefix(codecs.BOM_UTF8)
        if not line.strip():
            continue
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            raise InputError(
                f"{path}, line {number}, column {error.colno}: {error.msg}. Each line should be one JSON object, "
                f"saved as UTF-8; this one starts {quoted(line[:40])}"
            ) from None
        if not isinstance(record, dict):
            raise InputError(f"{path}, line {number}: found {quoted(record)}, but each line should be one JSON object")
        records.append(record)
        lines.append(number)
    return corpus_from_records(path.name, records, lambda row: f"{path}, line {lines[row]}")
