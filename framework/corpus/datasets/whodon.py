"""WHO's Disease Outbreak News: thirty years of reports, in which many outbreaks look alike."""

import io
import warnings
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from typing import Any

from tdtlab.corpus.datasets.base import Dataset, MissingExtra
from tdtlab.corpus.datasets.hashing import in_hashed_order
from tdtlab.corpus.datasets.sources import Files, github_folder
from tdtlab.corpus.datasets.splitting import alternating
from tdtlab.corpus.model import Corpus, Story
from tdtlab.errors import how_to_install

_REPORTS, _CODES = "dons_raw_13052026.RData", "dons_all_13052026.RData"
_R_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MIN_WORDS = 15
_MAX_COUNTRIES = 3
_MAX_GAP = timedelta(days=180)

_Rows = list[dict[str, Any]]


def _convert(files: Files) -> Corpus:
    reports = in_hashed_order(_reports(_rows(files[_REPORTS])))
    return Corpus("whodon", _with_outbreaks(reports, _countries(_rows(files[_CODES]))))


def _rows(content: bytes) -> _Rows:
    """Read the one table in an R data file. A missing value is None."""
    try:
        import rdata
    except ImportError:
        raise MissingExtra(f"the data set whodon needs rdata. {how_to_install('rdata')}") from None
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Missing constructor")  # tibbles become frames, and dates numbers
        (table,) = rdata.read_rda(io.BytesIO(content)).values()
    return table.to_dict("records")


def _reports(rows: _Rows) -> list[Story]:
    by_text: dict[str, Story] = {}
    for row in rows:
        lines = map(str.strip, (row["Description"] or "").split("\n"))
        text = "\n".join(filter(None, lines))
        if len(text.split()) >= _MIN_WORDS:
            time = _R_EPOCH + timedelta(days=row["Date"])
            by_text.setdefault(text, Story(row["ID"], text, time=time, language="en"))
    return list(by_text.values())


def _countries(rows: _Rows) -> dict[str, dict[str, set[str]]]:
    """The countries that each report names, by disease."""
    countries: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for row in rows:
        for report in row["DONs"].split(","):
            countries[report.strip()][row["Disease"].strip()].add(str(row["iso3"]))
    return countries


def _with_outbreaks(reports: list[Story], countries: dict[str, dict[str, set[str]]]) -> list[Story]:
    """An outbreak is one disease in one country, with no long gap. It is named DISEASE|COUNTRY|FIRST DAY."""
    latest: dict[tuple[str, str], tuple[str, datetime]] = {}
    labelled = []
    for report in reports:
        assert report.time
        outbreaks = []
        for disease, named in countries.get(report.id, {}).items():
            for country in named if len(named) <= _MAX_COUNTRIES else ["multi"]:
                outbreak, last_time = latest.get((disease, country), ("", report.time))
                if not outbreak or report.time - last_time > _MAX_GAP:
                    outbreak = f"{disease}|{country}|{report.time:%Y-%m-%d}"
                latest[disease, country] = outbreak, report.time
                outbreaks.append(outbreak)
        labelled.append(report._replace(topics=tuple(sorted(outbreaks))))
    return labelled


def _disease_of(outbreak: str) -> str:
    return outbreak.partition("|")[0]


WHODON = Dataset(
    name="whodon",
    summary="2,930 dated reports of 1996 to 2026 on 1,153 outbreaks of disease",
    credit="WHO's Disease Outbreak News, coded for disease and country by Torres Munguía et al., Scientific Data, 2022",
    terms="The reports are WHO's copyright",
    limits="Outbreaks are derived from the codes by rule, and some reports have none. Times are days. Needs the "
    "rdata extra",
    source=github_folder(
        "jatorresmunguia/disease_outbreak_news",
        "00eecf97fd6e7e95a5e90156b65cd940f93ca878",
        r"dons_(?:all|raw)_13052026\.RData",
        "whodon.tar.gz",
        "d2e202ca155d3eff7a1bf259b7bb1ccc01413cb17902a94aa28d7a1e8f29d688",
    ),
    convert=_convert,
    splits=alternating(),
    level="event",
    parent_of=_disease_of,
)
