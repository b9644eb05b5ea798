from datetime import date, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.table.arrays import texts
from workbench.table.dates import day_order_of, parse_dates, parse_times, write_days, write_times

FORMATS = ["YYYY-MM-DD", "DD/MM/YYYY", "M/D/YYYY", "D.M.YYYY", "D MMM YYYY", "MMMM D, YYYY"]


@pytest.mark.parametrize(
    ("text", "order", "moment"),
    [
        ("2031-07-04", "dmy", "2031-07-04"),
        ("04/07/2031", "dmy", "2031-07-04"),
        ("04/07/2031", "mdy", "2031-04-07"),
        ("04/07/2031", None, "NaT"),
        ("19/07/2031", None, "2031-07-19"),
        ("Fri, 4th July 2031", None, "2031-07-04"),
        ("2031-Jul-04", None, "2031-07-04"),
        ("4-Jul-69", None, "NaT"),
        ("2031-02-29", None, "NaT"),
        ("2032-02-29", None, "2032-02-29"),
        ("2031-07-04 12:30 am", None, "2031-07-04T00:30"),
        ("2031-07-04T21:30:00+02:00", None, "2031-07-04T19:30"),
        ("2031-07-04 25:00", None, "NaT"),
    ],
)
def test_dates_are_read(text, order, moment):
    read = parse_dates(texts([text]), order).moments[0]
    assert str(read) == str(np.datetime64(moment, "us"))


@given(st.dates(date(1000, 1, 1)), st.sampled_from(FORMATS))
def test_what_is_written_reads_back(day, date_format):
    written = write_days(np.array([day], "datetime64[D]"), date_format)
    assert parse_dates(written, day_order_of(date_format)).days[0] == np.datetime64(day)


@given(st.lists(st.datetimes(datetime(1000, 1, 1)), min_size=1, max_size=4))
def test_timestamps_keep_their_time(moments):
    read = parse_dates(texts([moment.isoformat() for moment in moments]), None).moments
    assert read.tolist() == moments


@given(st.times(), st.sampled_from([" AM", " a.m.", "am"]))
def test_a_time_survives_the_other_clock(time, style):
    written = texts([f"{time:%H:%M:%S}"])
    twelve_hour = write_times(parse_times(written), style)
    assert twelve_hour[0].as_py().startswith(f"{time:%I:%M:%S}".lstrip("0"))
    assert write_times(parse_times(twelve_hour), "").equals(written)


def test_impossible_times_are_not_valid():
    times = parse_times(texts(["24:10", "9:75", "13:00 pm", "9", "9 pm"]))
    assert times.valid.tolist() == [False, False, False, False, True]
