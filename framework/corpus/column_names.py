"""The names that columns go by in stories, judgements and systems' output."""

import functools
import re
import unicodedata
from collections.abc import Iterable, Sequence


def folded(name: object) -> str:
    """Reduce a column's name to lower-case letters and digits."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


@functools.lru_cache(4096)
def unaccented(name: str) -> str:
    return folded(unicodedata.normalize("NFKD", name))


def _names(listed: str) -> list[str]:
    return list(dict.fromkeys(map(unaccented, listed.split())))


BODY_NAMES = _names("""
    text body content article fulltext bodytext articletext maintext articlebody articlecontent storytext contenttext
    contenthtml plaintext texte contenu corps texteintégral inhalt volltext artikeltext texto contenido cuerpo conteúdo
    corpo testo contenuto tekst inhoud treść innehåll indhold innhold teksti szöveg obsah conținut текст содержание
    κείμενο story tweet message news
""")
SUMMARY_NAMES = _names("""
    summary description abstract openingtext leadparagraph lead shortdescription snippet excerpt teaser trailtext
    selftext hitsentence résumé chapeau chapô zusammenfassung beschreibung resumen descripción resumo descrição
    sommario descrizione samenvatting opis описание
""")
_TITLES = """
    title headline headlines webtitle articletitle headlinetext titre titel überschrift schlagzeile título titular
    manchete titolo kop tytuł rubrik overskrift tittel otsikko cím titulek nadpis titlu заголовок название τίτλος
"""
_TIMES = """
    datetime timestamp dateunixtime date published publishedat publisheddate publishdate datepublished publicationdate
    pubdate createdat datepublish webpublicationdate pubtime publishtime publishedtime publicationtime publishedon
    articledate createdutc seendate datedepublication dateparution datum veröffentlicht erscheinungsdatum
    veröffentlichungsdatum fecha fechadepublicación fechapublicación datapubblicazione datadepublicação datapublikacji
    publicatiedatum dato päivämäärä дата датапубликации ημερομηνία data created day time
"""
_SOURCES = """
    source sourcename outlet publisher publication medianame newspaper sourcedomain domain quelle zeitung journal fuente
    periódico fonte testata bron krant źródło källa kilde lähde forrás zdroj sursa источник πηγή authorhandle
"""
FIELD_NAMES = {
    "id": _names("id docno docid storyid articleid uid uuid guid storiesid"),
    "text": BODY_NAMES + SUMMARY_NAMES,
    "title": _names(_TITLES),
    "time": _names(_TIMES),
    "source": _names(_SOURCES),
    "topics": _names("topics topic labels label events event cluster"),
    "language": _names("language lang languagecode langue sprache idioma lingua taal język язык"),
}
"""The names that each field goes by, the preferred one first. Case, accents, spaces and punctuation are ignored."""
DOUBTFUL_NAMES = {"story", "news", "tweet", "message", "lead", "data", "created", "day", "veroffentlicht"}
"""These often mean something else, so their values must look right too."""
CLOCK_NAMES = _names("time heure uhrzeit zeit hora ora tijd godzina tid время")
"""Beside a date, such a column holds the time of day."""
PARENT = "parent"
"""A story has fields of the object that listed it, such as an event or a channel, as parent.id and so on."""

# In judgements, beside a more telling name, `id` numbers the rows.
STORY_NAMES = (
    "docno",
    "docid",
    "documentid",
    "corpusid",
    "storyid",
    "articleid",
    *FIELD_NAMES["id"],
    "story",
    "doc",
    "pid",
)
QUERY_NAMES = ("topicid", "qid", "queryid")
TOPIC_NAMES = ("topics", "topic", *QUERY_NAMES, "events", "event", "eventid", "cluster", "clusterid", "query")
LABEL_NAMES = ("labels", "label")
"""These name the topic where no other column does, and otherwise say whether the story is on it."""
LEVEL_NAMES = ("level", "relevance", "rel", "relevant", "judgement", "judgment", "truth", "grade")
OUTPUT_NAMES = {
    **{f"story{nth}": [name + nth for name in ("story", "id", *STORY_NAMES)] for nth in ("", "1", "2")},
    "topic": ["topic", *QUERY_NAMES],
    "truth": ["truth", "target", "label", "linked"],
}
HIDDEN_FROM_METHODS = {
    *TOPIC_NAMES,
    *LABEL_NAMES,
    "maintopic",
    "topicname",
    "truth",
    "target",
    "gold",
    "relevance",
    "relevant",
}


def first_named(usual: Iterable[str], folded_header: Sequence[str]) -> int | None:
    """Return the position of the column that has the most preferred of some names."""
    return next((folded_header.index(name) for name in usual if name in folded_header), None)
