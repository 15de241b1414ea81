"""Nexis's exports: the classic HTML and text, and the Word files of Nexis Uni.

All are read as paragraphs. A classic document follows a line such as "3 of 74 DOCUMENTS", and has the source, date and
headline in that order. One from Nexis Uni has the headline first, and "End of Document" after it. In both, labelled
fields stand before and after the body.
"""

import re
from collections.abc import Iterator

from tdtlab.corpus import markup
from tdtlab.corpus.column_names import unaccented
from tdtlab.corpus.formats.base import Format, InputFile
from tdtlab.corpus.formats.word import word_text
from tdtlab.corpus.times import date_within
from tdtlab.messages import counted, warn

_ONE_OF_ALL = r"[\d,.]+ (?:of|de|sur|von|van) [\d,.]+"
_COUNTER = rf"(?:FOCUS - )?(?:{_ONE_OF_ALL} DO[CK]UMENT\w{{0,2}}|Do[ck]ument {_ONE_OF_ALL})"
_END = "(?:End of Document|Fin du document|Ende des Dokuments|Dokumentende)"
_COUNTER_LINE = re.compile(rf"^[ \t]*{_COUNTER}[ \t]*$", re.IGNORECASE | re.MULTILINE)
_END_LINE = re.compile(rf"^[ \t]*{_END}[ \t]*$", re.IGNORECASE | re.MULTILINE)
_IN_HTML = re.compile(rf"<DOCFULL>|>\s{{0,80}}(?:{_COUNTER}|{_END})\s{{0,80}}<", re.IGNORECASE)
_LENGTH_LINE = re.compile(r"^(?:LENGTH|LONGUEUR|LÄNGE|LENGTE)\s?:\s*\d", re.IGNORECASE | re.MULTILINE)
_PARAGRAPH_BREAK = re.compile(r"\n(?:[ \t]*\n)+")
_LABEL = re.compile(r"([^\W\d][\w -]{1,24}?) ?:\s*")
_COPYRIGHT = re.compile(r"Copyright\b|©|\(c\) ", re.IGNORECASE)
_COPYRIGHT_ABOVE = re.compile(r"\A\s*Copyright\b.*\n(?:[ \t]*All Rights Reserved.*\n)?", re.IGNORECASE)

_LABELS = {
    "author": "byline auteur autor signature",
    "section": "section rubrique rubrik",
    "headline": "headline titre überschrift kop",
    "lead": "highlight encart insert chapeau",
    "body": "body text tekst article",
    "other": "length longueur länge lengte dateline source edition series name bio guests anchors reporters",
    "language": "language langue sprache taal",
    "loaded": "load-date date-chargement date-de-chargement ladedatum update",
    "indexing": """
        distribution type publication-type type-publication publikationstyp pub-type document-type journal-code
        code-revue zeitungs-code url graphic graphique grafik subject pub-subject sujet thema geographic
        localisation-geo country state city company société person personne organization organisation ticker
        symbole-boursier industry secteur-activité correction correction-date notes origine-dépêche
    """,
}
_AFTER_THE_BODY = {"language", "loaded", "indexing"}
_FIELD_OF = {unaccented(label): field for field, labels in _LABELS.items() for label in labels.split()}
_BODY_HEADINGS = {"Body", "Corps", "Texte", "Text", "Textkörper", "Hauptteil"}
_TRAILER_HEADINGS = {"Classification", "Klassifizierung", "Klassifikation", "Graphic", "Graphique", "Grafik", "Notes"}
_HEADER_PARAGRAPHS = 8


class Nexis(Format):
    suffixes = (".docx", ".html", ".htm")
    order = 13

    def recognises(self, file: InputFile) -> bool:
        if file.suffix == ".docx":
            self.description, self._text = "Nexis Word", _tidied(word_text(file.content, file.path))
            return _is_export(self._text)
        if file.start.startswith("<"):
            self.description, self._text = "Nexis HTML", ""
            return bool(_IN_HTML.search(file.text))
        self.description, self._text = "Nexis text", ""
        may_be = file.suffix not in {".csv", ".tsv"} and "ument" in file.start.lower()  # as all counters and ends have
        return may_be and _is_export(_tidied(file.start))

    def records(self, file: InputFile) -> Iterator[dict[str, str]]:
        is_html = self.description == "Nexis HTML"
        text = self._text or _tidied(markup.html_as_text(file.text, file.path) if is_html else file.text)
        if _COUNTER_LINE.search(text):
            documents = [_classic(document) for document in _COUNTER_LINE.split(text)[1:]]
        else:
            lines = ([line.strip() for line in part.split("\n") if line.strip()] for part in _END_LINE.split(text))
            documents = [_uni(paragraphs) for paragraphs in lines if paragraphs]
        if is_html and (lost := file.text.count("<DOCFULL>") - len(documents)) > 0:
            warn(f"{file.path}: Nexis delivered {counted(lost, 'document')} with no story, such as an error message.")
        return iter(documents)


def _tidied(text: str) -> str:
    return "\n".join(text.replace("\xa0", " ").replace("\ufeff", "").splitlines())


def _is_export(text: str) -> bool:
    counter = _COUNTER_LINE.search(text)
    if counter and "DOCUMENT" in counter[0]:
        return True
    return bool((counter or _END_LINE.search(text)) and _LENGTH_LINE.search(text))


def _paragraphs(text: str) -> list[str]:
    """Cut a text at its empty lines, and join the lines of each paragraph."""
    return [" ".join(words) for paragraph in _PARAGRAPH_BREAK.split(text) if (words := paragraph.split())]


def _field(paragraph: str, *, in_capitals: bool) -> tuple[str, str] | None:
    """Return a paragraph's field and value, if it starts with one of Nexis's labels."""
    label = _LABEL.match(paragraph)
    if not label or (in_capitals and not label[1].isupper()) or unaccented(label[1]) not in _FIELD_OF:
        return None
    value = paragraph[label.end() :]
    if label[1].upper() == "UPDATE":  # the German load date, but also a start of headlines
        return ("loaded", value) if date_within(value) == value else None
    return _FIELD_OF[unaccented(label[1])], value


def _is_date_line(paragraph: str) -> bool:
    day = date_within(paragraph)[:8]
    return bool(day) and paragraph.find(day) <= 12 and not _COPYRIGHT.match(paragraph) and not _LABEL.match(paragraph)


def _is_month_line(paragraph: str) -> bool:
    """Whether it is the date of a monthly or a quarterly, which has no day."""
    return bool(re.fullmatch(r"[^\d:]{3,25}(?:19|20)\d\d", paragraph)) and not _COPYRIGHT.match(paragraph)


def _classic(document: str) -> dict[str, str]:
    """The source comes first. The headline usually follows the date, but may stand before it or in a field."""
    paragraphs = _paragraphs(_COPYRIGHT_ABOVE.sub("", document))
    start = paragraphs[:_HEADER_PARAGRAPHS]
    fields = (_field(each, in_capitals=True) for each in start)
    labelled = next((row for row, field in enumerate(fields) if field and field[0] not in _AFTER_THE_BODY), None)
    dates = [
        row for row, each in enumerate(start[:labelled][:4]) if row and (_is_date_line(each) or _is_month_line(each))
    ]
    day = dates[0] if dates else 0
    title = [each for each in start[1:day] if "://" not in each]
    dated_twice = day + 1 in dates and date_within(start[day + 1]) == start[day + 1]
    end = day + 2 if dated_twice else day + 1
    if not title:
        # If the first label is far off, the body comes before it.
        size = labelled - end if labelled is not None and labelled - end <= 2 else 1
        title, end = start[end : end + size], end + size
    return _record(" ".join(title), "".join(start[:1]), start[day] if day else "", paragraphs[end:], in_capitals=True)


def _uni(paragraphs: list[str]) -> dict[str, str]:
    """The first document may follow a cover page, so the header is found by going back from its end."""
    ends = (row for row, each in enumerate(paragraphs) if each in _BODY_HEADINGS or _LENGTH_LINE.match(each))
    end = next(ends, min(len(paragraphs), _HEADER_PARAGRAPHS))
    header = range(end - 1, max(0, end - _HEADER_PARAGRAPHS - 1), -1)
    dates = (row for is_date in (_is_date_line, _is_month_line) for row in header if is_date(paragraphs[row]))
    date = next(dates, 2)
    first = 0 if date <= 4 else date - 2  # with no cover page before it, the headline may have several lines
    title, (source, day) = paragraphs[first : max(0, date - 1)], ["", "", *paragraphs[: date + 1]][-2:]
    fields = [each for each in paragraphs[date + 1 : end] if _field(each, in_capitals=False)]
    return _record(" ".join(title), source, day, fields + paragraphs[max(end, date + 1) :], in_capitals=False)


def _record(title: str, source: str, day: str, paragraphs: list[str], *, in_capitals: bool) -> dict[str, str]:
    """Make a record of a document's header, and of the paragraphs that hold its fields and body."""
    fields = [_field(paragraph, in_capitals=in_capitals) for paragraph in paragraphs]
    start = next((row for row, field in enumerate(fields) if not field), len(fields))
    if not in_capitals:  # Nexis Uni may put a heading above the body
        opening = paragraphs[: start + _HEADER_PARAGRAPHS]
        start = next((row + 1 for row, each in enumerate(opening) if each in _BODY_HEADINGS), start)
    end = max(start, _end_of_body(paragraphs, fields))
    values = dict(filter(None, fields[end:] + fields[:start]))
    body = [field[1] if field and field[0] == "body" else each for each, field in zip(paragraphs, fields, strict=True)]
    return {
        "date": date_within(day) or date_within(values.get("loaded", "")),
        "title": values.get("headline") or title,
        "source": source,
        **{name: values.get(name, "") for name in ("author", "section", "language")},
        "text": "\n\n".join(filter(None, [values.get("lead"), values.get("body"), *body[start:end]])),
    }


def _end_of_body(paragraphs: list[str], fields: list[tuple[str, str] | None]) -> int:
    """Find where the fields after the body start. They are sought from the end, as a body may have such labels too."""
    end = len(paragraphs)
    for wanted in ("loaded", "language"):
        if rows := [row for row, field in enumerate(fields) if field and field[0] == wanted]:
            end = min(end, rows[-1])
    while end and (fields[end - 1] or _COPYRIGHT.match(paragraphs[end - 1])):
        end -= 1
    return next((row for row in range(end) if paragraphs[row] in _TRAILER_HEADINGS), end)
