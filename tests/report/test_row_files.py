"""Rows as CSV and JSON Lines."""

import csv
import io
from pathlib import Path

import pytest

import tdtlab

from helpers import write_jsonl


def test_csv_output_opens_in_excel(cli):
    rows = [
        {
            "id": "007",
            "headline": "=cmd|' /C calc'!A0",
            "body": "Café",
            "Cluster": "theirs",
            "url": "https://x/é",
            "n": -3,
        }
    ]
    assert cli("detect", write_jsonl("n.jsonl", rows), "--out", "o.csv", "--events", "e.csv")[:2] == (0, "")
    content = Path("o.csv").read_bytes()
    assert content.startswith(
        "\ufeffid,cluster,new,novelty,storyline,headline,story_Cluster,url,n\r\n007,0,true,".encode()
    )
    assert content.endswith(",'=cmd|' /C calc'!A0,theirs,https://x/é,-3\r\n".encode())
    assert next(csv.DictReader(io.StringIO(Path("e.csv").read_text("utf-8-sig"))))["headline"].startswith("'=")
    assert cli("detect", "n.jsonl", "--out", "n.jsonl").code == 2


def test_a_column_too_deep_to_write_is_refused():
    Path("deep.jsonl").write_text('{"text": "a b", "x": ' + "[" * 300 + "]" * 300 + "}", "utf-8")
    with pytest.raises(tdtlab.InputError, match="250 deep"):
        tdtlab.detect("deep.jsonl").write("out.jsonl")
