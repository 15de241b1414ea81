"""The same stories, saved in many ways."""

import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile
from compression import zstd
from datetime import UTC, datetime
from operator import attrgetter
from pathlib import Path

import openpyxl
import pandas
import polars
import pytest

import tdtlab

from helpers import write, write_jsonl

ROWS = [
    {
        "id": "007",
        "time": "2031-04-01T07:00:05",
        "title": "Café floods",
        "text": 'The "Varn", risen;\nagain — €5',
        "topics": "a",
    },
    {"id": "1e3", "time": "2031-04-02T09:30:00", "title": "Nothing", "text": "", "topics": ""},
    {
        "id": "b",
        "time": "2031-04-13T18:00:00",
        "title": "Later",
        "text": "Naïve crews “sail” to São Tomé",
        "topics": "a;b",
    },
]
TIMES = [datetime.fromisoformat(row["time"]).replace(tzinfo=UTC) for row in ROWS]
EXPECTED = [
    (row["id"], row["text"], row["title"], time, "", tuple(filter(None, row["topics"].split(";"))))
    for row, time in zip(ROWS, TIMES, strict=True)
]


def stories(source, **options):
    fields = attrgetter("id", "text", "title", "time", "source", "topics")
    return [fields(story) for story in tdtlab.load_corpus(source, **options).stories]


def table(rows=ROWS, separator=",", header=None, **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(
        [header or list(rows[0]), *(row.values() for row in rows)]
    )
    return text.getvalue()


def lines(rows=ROWS, end="\n"):
    return "".join(json.dumps(row, ensure_ascii=False) + end for row in rows)


def zipped(content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("news.csv", content)
    return buffer.getvalue()


SAVED = {
    "plain.jsonl": lines().encode(),
    "windows.jsonl": ("\n" + lines(end="\r\n\r\n")).encode("utf-8-sig"),
    "powershell.jsonl": lines(end="\r\n").encode("utf-16"),
    "lines.json": lines().encode(),
    "list.json": json.dumps(ROWS, indent=1).encode(),
    "wrapped.json": json.dumps({"status": "ok", "articles": ROWS}).encode(),
    "newest-first.jsonl.gz": gzip.compress(lines(ROWS[::-1]).encode()),
    "news.jsonl.xz": lzma.compress(lines().encode()),
    "news.CSV.bz2": bz2.compress(table().encode()),
    "news.csv.zst": zstd.compress(table().encode()),
    "news.zip": zipped(table()),
    "excel.csv": table(separator=";").encode("cp1252"),
    "bom.csv": table(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "unicode.txt": table(separator="\t").encode("utf-16"),
    "piped.csv": table(separator="|", lineterminator="\n").encode(),
    "titled.csv": ("Title,Export of all our news\n,,,,\n\n" + table() + ",,,,\n\n").encode(),
    "pasted.csv": f"```csv\n{table()}```\n".encode(),
    "hinted.csv": ("sep=;\n" + table(separator=";")).encode(),
    "renamed.csv": table(header=[" Article ID", "Published", "HEADLINE", "Body ", "Label"]).encode(),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_stories(name):
    Path(name).write_bytes(SAVED[name])
    assert stories(name) == EXPECTED


def test_workbooks_parquet_and_frames():
    rows = [row | {"time": time.replace(tzinfo=None)} for row, time in zip(ROWS, TIMES, strict=True)]
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for cells in [["Our news"], [], list(rows[0]), *(list(row.values()) for row in rows)]:
        sheet.append(cells)
    book.save("news.xlsx")
    frame = pandas.DataFrame(rows).replace("", None)
    frame.to_parquet("news.parquet")
    for source in ("news.xlsx", "news.parquet", frame, frame.set_index("id"), polars.DataFrame(rows), rows):
        assert stories(source) == EXPECTED


def test_every_sheet_with_the_same_columns_is_read_and_no_row_twice():
    book = openpyxl.Workbook()
    for rows in (ROWS[:1], ROWS[1:], ROWS[::2]):
        sheet = book.create_sheet()
        for cells in [list(rows[0]), *(list(row.values()) for row in rows)]:
            sheet.append(cells)
    book.save("months.xlsx")
    assert stories("months.xlsx") == EXPECTED


def test_sgml_and_a_folder_of_texts():
    write(
        "ap",
        "<DOC>\n<DOCNO> 007 </DOCNO>\n<DATE_TIME> 04/01/2031 07:00:05\n<HL>A &amp; B</HL>\n<TEXT><P>One.</TEXT>",
    )
    assert stories("ap") == [("007", "One.", "A & B", TIMES[0], "", ())]
    write("texts/2031-04-13 later.txt", "Two")
    write("texts/old/20310402.TXT", "One")
    write("texts/.DS_Store", "")
    assert [(id, text, time.day) for id, text, _, time, *_ in stories("texts")] == [
        ("old/20310402", "One", 2),
        ("2031-04-13 later", "Two", 13),
    ]


def test_news2013_layout():
    item = {
        "id": 42,
        "date": "2031-04-01 07:00:05",
        "lang": "eng",
        "cluster": 7,
        "event_id": "x",
        "title": "T",
        "text": "B",
    }
    assert stories(write("dataset.test.json", json.dumps([item]))) == [("42", "B", "T", TIMES[0], "", ("7",))]


def test_columns_settle_the_rest():
    write("n.csv", "Nr,Wann,Inhalt,text\n1,13.04.2031,Hallo,other\n")
    assert stories("n.csv", columns={"id": "nr", "time": "Wann", "text": "Inhalt"})[0][:2] == ("1", "Hallo")
    with pytest.raises(tdtlab.InputError, match="Did you mean 'Wann'"):
        stories("n.csv", columns={"time": "Wan"})
    assert stories(write("d.csv", "Date,Time,Text\n2031-04-01,07:00:05,x\n"))[0][3] == TIMES[0]
    assert [story[1] for story in stories(write("one.csv", 'text\nRain, then floods\n"A, b"\n'))] == [
        "Rain, then floods",
        "A, b",
    ]
    assert stories(write("raw.tsv", 'id\ttext\n1\t"No," she said\n'))[0][1] == '"No," she said'


def test_equal_times_keep_file_order_and_missing_ids_come_from_content():
    rows = [{"time": "2031-04-01", "text": text} for text in ("z", "a", "z")]
    first, second = stories(rows), stories([{"time": "1 April 2031", "text": " a\r\n"}])
    assert [story[1] for story in first] == ["z", "a", "z"]
    assert (first[2][0], first[1][0]) == (first[0][0] + "-2", second[0][0])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "date,text\n01/02/2031,a\n03/04/2031,b",
            r"line 2: '01/02/2031' could have the day or the month first.*--dates",
        ),
        ("date,text\n13/02/2031,a\n02/14/2031,b", "line 2: '13/02/2031' has the day first, but n.csv, line 3"),
        ("date,text\n3 March,a", "line 2: '3 March' is not a whole date"),
        ("date,text\n2031-03-03 10:00 IST,a", "IST is the name of several zones"),
        ("date,text\n2031-03-03,a\n,b\n,c", "line 3: the story has no time, and nor have most"),
        ("date,text\n2031-03-03,a\nsoon,b\nlater,c\n2031-03-04,d", "line 3: 'soon' is not a whole date"),
        ("date,text\nsoon,a\nsoon,b", "line 2: 'soon' is not a whole date"),
        ("date,text\n2031-03-03,a\nsoon,b\nsoon,c", "line 3: 'soon' is not a whole date"),
        ("id,text\n1,\n2,", "none of its 2 stories has a text or a title"),
        ('id,text\n7,"a\nb"\n8,c\n7,d', "line 5: the id '7' is also at n.csv, line 2"),
        ("id,text\n1,rain, then floods", "line 2: found 3 fields"),
        ('id,text\n1,"open\n2,b', "line 2: unexpected end of data"),
        ("Nr,Worte\n1,x", "--column text=NAME.*Nr,Worte"),
        ('{"text": "a"}\n{"text": "b",}', "line 2, column"),
        ('{"text": "a"}\n{"words": "b"}', "line 2: expected a column for the text"),
        ('{"text": [{"a": 1}]}', "the text is .*but should be text"),
        ('{"text": "a"}\n{"text": "a", "x": ' + "[" * 5000 + "]" * 5000 + "}", "line 2.*(depth|recursion)"),
    ],
    ids=lambda text: text[:40],
)
def test_what_cannot_be_read_is_named(text, message):
    with pytest.raises(tdtlab.InputError, match=message):
        stories(write("n.csv", text))


@pytest.mark.parametrize(
    "judgements",
    [
        "Topic;Doc ID;Relevance\na;007;2\na;b;1\nb;b;yes\nb;1e3;0",
        "a 0 007 1\na 0 b 1\nb 0 b 1\nb 0 1e3 0",
        "id,label\n007,a\nb,a\nb,b",
    ],
)
def test_judgements_in_a_table_or_qrels(judgements):
    news = write_jsonl("n.jsonl", [{key: value for key, value in row.items() if key != "topics"} for row in ROWS])
    assert stories(news, judgements=write("labels.txt", judgements)) == EXPECTED
    with pytest.raises(tdtlab.InputError, match="judged stories are not in"):
        stories(news, judgements=write("labels.txt", "a 0 7 1"))
