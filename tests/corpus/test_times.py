from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import dateparser.languages
import pytest
from hypothesis import given, strategies as st

import tdtlab
from tdtlab.corpus.times import read_times
from tdtlab.corpus.written_times import parse_written

FORMS = [
    datetime.isoformat,
    format_datetime,
    lambda time: f"{time.astimezone(UTC):%d %B %Y, %H:%M:%S}",
    lambda time: f"{time.astimezone(UTC):%b %d, %Y %I:%M:%S %p} GMT",
    lambda time: f"{time.astimezone(UTC) + timedelta(hours=2):%a %b %d %Y %H:%M:%S} GMT+0200",
    lambda time: f"{time.astimezone(UTC):%Y/%m/%d %H:%M:%S}",
    lambda time: f"{time.astimezone(UTC):%Y%m%d%H%M%S}",
    lambda time: int(time.timestamp()),
    lambda time: str(int(time.timestamp()) * 1000),
    lambda time: time.timestamp() / 86_400 + 25_569,
]


@given(st.integers(350_000_000, 1_700_000_000), st.integers(-11, 12))
def test_every_spelling_of_a_time(seconds, hours):
    time = datetime.fromtimestamp(seconds, timezone(timedelta(hours=hours)))
    assert read_times([form(time) for form in FORMS], str) == [time] * len(FORMS)


def test_day_or_month_first_is_settled_for_the_whole_column():
    assert [time.month for time in read_times(["01/02/2031", "13/02/2031", "2031-03-04 5pm"], str)] == [2, 2, 3]
    assert [time.month for time in read_times(["01/02/2031", "02/13/2031"], str)] == [1, 2]
    assert tdtlab.load_corpus([{"date": "01/02/31", "text": ""}], dates="day-first").stories[0].time.month == 2


WRITTEN = {
    "2031-03-04 00:00": [
        *("4 mars 2031", "mardi 4 mars 2031", "4. März 2031", "4 de marzo de 2031", "4 marca 2031", "2031年3月4日"),
        *("2031. március 4.", "4th March 2031", "04-Mar-31", "Mar 4, 31", "March 4, 2031 Tuesday", "4 марта 2031 г."),
        *("March 4, 2031 12:00 AM", "2031.03.04", "3 March 2031 24:00"),
    ],
    "2031-03-04 14:05": [
        *("4 mars 2031 à 14h05", "4. März 2031, 15.05 Uhr MEZ", "04-Mar-2031 02:05PM", "2031年3月4日 下午2:05"),
        *("4 Mar 2031 15:05 BST", "4 Mar 2031 17:05 MSK", "5 Mar 2031 00:05 AEST", "March 4, 2031 9:05 a.m. ET"),
        *("Tue Mar 04 2031 19:35:00 GMT+0530 (India Standard Time)", "Tue Mar 04 14:05:00 +0000 2031"),
        *("2031-03-04 15:05 Europe/Paris", "2031-03-04 14:05:00 UTC", "Tue Mar 4 09:05:00 EST 2031"),
        *("4 March 2031 16:05 GMT+2", "14:05, 4 March 2031", "2031-03-04 9:05 -05:00", "20310304T140500Z"),
    ],
    "2031-07-04 13:05": ["July 4, 2031 9:05 AM ET"],
    "1969-03-15 00:00": ["03/15/69"],
}


@pytest.mark.parametrize(("expected", "text"), [(time, text) for time, texts in WRITTEN.items() for text in texts])
def test_times_as_people_write_them(expected, text):
    assert f"{read_times([text], str)[0]:%Y-%m-%d %H:%M}" == expected


@pytest.mark.parametrize("text", ["March 2031", "yesterday", "2 days ago", "31 February 2031", "4 Mar 2031 10:00 XYZ"])
def test_what_is_no_whole_time_is_refused(text):
    with pytest.raises(tdtlab.InputError, match="not a whole date"):
        read_times([text], str)


@given(st.datetimes(datetime(1990, 1, 1), datetime(2040, 1, 1)), st.sampled_from(["en", "fr", "de", "ru"]))
def test_reading_by_wording_agrees_with_dateparser(time, language):
    months = dateparser.languages.default_loader.get_locale(language).info
    text = f"{time.day} {months[f'{time:%B}'.lower()][-1]} {time:%Y %I:%M:%S %p}"
    assert parse_written(text) == dateparser.parse(text, languages=[language])
