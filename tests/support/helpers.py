import io
import json
import random
import subprocess
import sys
import textwrap
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tdtlab.corpus.model import Corpus, Story
from tdtlab.interfaces import Training
from tdtlab.plugins import calls
from tdtlab.text.analyser import Analyser
from tdtlab.text.reader import StreamReader

ROOT = Path(__file__).resolve().parents[2]
CORPORA = ROOT.parent / "shared" / "corpora"
INPUTS = ROOT / "tests" / "cases" / "inputs"
DEMO_NEWS = ROOT / "experiments" / "demo" / "invented-news.jsonl"
TDTLAB = [sys.executable, "-m", "tdtlab"]
START = datetime(2030, 1, 1, tzinfo=UTC)


class Finished(NamedTuple):
    code: int
    out: str
    err: str


def command(*arguments, program=TDTLAB, **options):
    done = subprocess.run(
        [*program, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=300, **options
    )
    return Finished(done.returncode, done.stdout, done.stderr)


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def write_jsonl(name, records):
    return write(name, "".join(json.dumps(record) + "\n" for record in records))


def demo_records():
    return [json.loads(line) for line in DEMO_NEWS.read_text(encoding="utf-8").splitlines()]


def corpus(texts, days=None, topics=None):
    days = range(len(texts)) if days is None else days
    topics = topics or [""] * len(texts)
    stories = [
        Story(f"s{row}", text, time=START + timedelta(days=day), topics=tuple(topic.split()))
        for row, (text, day, topic) in enumerate(zip(texts, days, topics, strict=True))
    ]
    return Corpus("test", stories)


def read(texts, background=None, statistics=None, days=None):
    """The stream and the background as blocks. Words are kept as they are, so that tests can count them."""
    statistics = statistics or ("fixed" if background else "incremental")
    analyser = Analyser(stopping=False, stemming=False, word_order=True)
    reader = StreamReader(analyser, statistics, corpus(background) if background else None)
    return reader.read(corpus(texts, days)), reader.background


def tracked(tracker, stream, on_topic, start, background=None):
    """Train on the stories before `start`, and track the rest."""
    off_topic = [row for row in range(start) if row not in on_topic]
    tracker.train(Training(stream[on_topic], stream[np.array(off_topic, int)], background, background))
    return calls.run_tracker(tracker, stream[start:])


def random_texts(seed, count, topics=4):
    """The first stories take the topics in turn. A few of the later ones are empty or repeated."""
    draw = random.Random(seed)
    texts = []
    for row in range(count):
        topic = row % topics if row < 3 * topics else draw.randrange(topics)
        words = [f"t{topic}w{int(draw.paretovariate(0.8)) % 15}" for _ in range(draw.randint(1, 12))]
        words += [f"c{int(draw.paretovariate(0.6)) % 80}" for _ in range(draw.randint(0, 25))]
        draw.shuffle(words)
        odd = row >= 3 * topics and draw.random() < 0.06
        texts.append(draw.choice(["", texts[-1]]) if odd else " ".join(words))
    return texts


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()
    }


def random_news(seed, count, hours=6):
    """Records on four topics, whose words start t0 to t3, some hours apart."""
    return [
        {"id": f"n{row}", "time": (START + timedelta(hours=hours * row)).isoformat(), "text": f"{text} only{row}"}
        for row, text in enumerate(random_texts(seed, count))
    ]


def later(record, **delta):
    return record | {"time": (datetime.fromisoformat(record["time"]) + timedelta(**delta)).isoformat()}


def piped(*lines):
    """A binary file of records, and of lines that are given as bytes."""
    return io.BytesIO(
        b"".join((line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\n" for line in lines)
    )
