"""An invented corpus in the layouts of LDC's releases, with their quirks."""

import gzip
import random
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path

SOURCES = [("0900_1100_APW_ENG", False), ("1300_1400_VOA_MAN", True), ("1830_1900_ABC_WNT", True)]


@dataclass
class Unit:
    id: str
    words: list
    topic: str = ""
    brief: str = ""
    news: bool = True


@dataclass
class SourceFile:
    id: str
    broadcast: bool
    units: list = field(default_factory=list)

    @property
    def translated(self):
        return self.id.endswith("MAN")


def invent(first_day, days, topics, *, awkward=True):
    """A file has at most one story on each topic. Unless `awkward`, it has one in all, which comes last."""
    draw, files = random.Random(first_day), []

    def words(topic):
        own = [f"Name{topic}x{int(draw.paretovariate(0.7)) % 12}" for _ in range(draw.randint(3, 14) * bool(topic))]
        every = (
            own
            + [f"word{int(draw.paretovariate(0.5)) % 150}" for _ in range(draw.randint(45, 70))]
            + ["the", ">", "AT&T"]
        )
        draw.shuffle(every)
        return every

    for day in (date.fromisoformat(first_day) + timedelta(days=number) for number in range(days)):
        for name, broadcast in SOURCES if awkward else SOURCES[::2]:
            file = SourceFile(f"{day:%Y%m%d}_{name}", broadcast)
            for number, topic in enumerate(["", "", *draw.sample(topics, 3 if awkward else 1)]):
                file.units.append(Unit(f"{name[10:13]}{day:%Y%m%d}.{name[:4]}.{number:04}", words(topic), topic))
            if awkward:
                file.units[0].news = not broadcast
                file.units[1].brief = draw.choice(["", "", *topics])
                file.units.append(Unit(f"{file.units[0].id[:-4]}0099", []))
            files.append(file)
    return files


def write_release(root, files, layout="later", compress=False):
    def save(name, lines):
        path, content = Path(root, name), "\n".join(lines).encode("latin-1") + b"\n"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_name(path.name + ".gz" * compress).write_bytes(gzip.compress(content) if compress else content)

    for file in files:
        name = file.id + ".ccap" * (layout == "1998" and "ABC" in file.id)
        if layout == "sgml" and not file.translated:
            save(f"src_sgm/{name}.sgm", [line for unit in file.units for line in _document(unit)])
            continue
        speech = "asr" if layout == "1998" else "as1"
        versions = ["mttkn", "mtas0", "tkn"] if file.translated else ["tkn", speech] if file.broadcast else ["tkn"]
        for extension in versions:
            heard = "as" in extension
            spoken = [[word.upper() for word in unit.words[heard:]] if heard else unit.words for unit in file.units]
            if file.translated and extension == "tkn":
                spoken = [["\xd6\xd0"] * len(words) for words in spoken]
            folder, table = extension, f"{extension}_bnd/{name}.{extension}_bnd"
            if layout == "1998":
                folder, table = f"{extension}text", f"tables/{name}.bnd{extension}"
            save(f"{folder}/{name}.{extension}", _tokens(file, [word for words in spoken for word in words], heard))
            kinds = ["NEWS" if unit.news else "MISCELLANEOUS" for unit in file.units]
            save(table, _boundaries([unit.id for unit in file.units], kinds, list(map(len, spoken)), heard))
            if heard:
                total = sum(map(len, spoken))
                sizes = [min(45, total - start) for start in range(0, total, 45)]
                ids = [f"{file.id}.{number}.bnd1" for number in range(len(sizes))]
                save(
                    f"{extension}_bnd1/{name}.{extension}_bnd1",
                    _boundaries(ids, ["AUTOMATIC"] * len(sizes), sizes, True),
                )
    judged = [
        (unit, topic, level)
        for file in files
        for unit in file.units
        for topic, level in ((unit.topic, "YES"), (unit.brief, "BRIEF"))
        if topic
    ]
    rows = [
        f'<ONTOPIC level={level} topicid="{topic}" docno={unit.id} comments="a > b">' for unit, topic, level in judged
    ]
    table = (
        "tables/topic_relevance.table" if layout == "1998" else f"topics/tdt{files[0].id[4:6]}_topic_rel.complete_annot"
    )
    save(table, ["<TOPICSET annot_type=topic_relevance>", *rows])
    return Path(root)


def listed_path(file, *, speech=False, native=False):
    """A source file as an index of the later layout names it."""
    extension = "tkn"
    if speech and file.broadcast:
        extension = "mtas0" if file.translated else "as1"
    elif file.translated and not native:
        extension = "mttkn"
    return f"{extension}/{file.id}.{extension}"


def _tokens(file, words, heard):
    yield f"<DOCSET  type={'ASRTEXT' if heard else 'NEWSWIRE'} fileid={file.id}>"
    for number, word in enumerate(words, 1):
        if heard and number % 20 == 1:
            yield f"<X Bsec={number - 1}.00 Dur=0.00 Conf=NA>"
        yield f"<W recid={number}{f' Bsec={number - 1}.00 Dur=1.00 Conf=NA' * heard}> {word.replace('&', '&amp;')}"


def _boundaries(ids, kinds, sizes, timed):
    yield "<BOUNDSET>"
    done = 0
    for id, kind, size in zip(ids, kinds, sizes, strict=True):
        recids, seconds = f" Brecid={done + 1} Erecid={done + size}", f" Bsec={done}.00 Esec={done + size}.00"
        yield f"<BOUNDARY docno={id} doctype={kind}{seconds * timed}{recids * bool(size)}>"
        done += size


def _document(unit):
    yield from [
        "<DOC>",
        f"<DOCNO> {unit.id} </DOCNO>",
        f"<DOCTYPE> {'NEWS STORY' if unit.news else 'MISCELLANEOUS TEXT'}",
    ]
    yield from ["<DATE_TIME> 03/02/1998 09:14:00 </DATE_TIME>", "<BODY>", "<SLUG> BC-Slug </SLUG>", "<TEXT>"]
    yield from [" ".join(unit.words[:5]), "<ANNOTATION> applause </ANNOTATION> &Cx1f; <TURN>", " ".join(unit.words[5:])]


def as_records(files):
    return [
        {"id": unit.id, "time": f"{file.id[:8]}T{file.id[9:13]}", "text": " ".join(unit.words), "topics": unit.topic}
        for file in files
        for unit in file.units
    ]
