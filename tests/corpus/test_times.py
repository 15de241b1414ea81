from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

from hypothesis import given, strategies as st

import tdtlab
from tdtlab.corpus.times import read_times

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
