"""From rows to periods: the time, the frequency, and repeated and missing times."""

import numpy as np
import pandas as pd
import pytest

from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.errors import InputError
from foldwise.registry import find_analysis

NOISE = np.random.RandomState(0).normal(50, 5, 5000)


def set_up(frame, **options):
    spec = make_spec({"analysis": "forecast", **options})
    return find_analysis("forecast").setup(read_table(frame), spec)


def dated(times, **more):
    return pd.DataFrame({"at": times, **more, "y": NOISE[: len(times)]})


def next_times(problem, many=3):
    return problem.layout.calendar.written(problem.panel.times[problem.length :][:many])


def said(problem):
    return {alert.code: alert.message for alert in problem.alerts}


@pytest.mark.parametrize(
    ("frequency", "seasons"),
    [
        *[("15min", (96,)), ("h", (24, 168)), ("D", (7,)), ("B", (5, 260)), ("W-WED", (52,))],
        *[("4W", (13,)), ("MS", (12,)), ("ME", (12,)), ("QS-FEB", (4,)), ("QE", (4,)), ("YE", ())],
    ],
)
def test_the_next_times_are_those_of_pandas(frequency, seasons):
    times = pd.date_range("1700-01-04" if frequency == "YE" else "1990-01-04", None, 403, frequency)
    problem = set_up(dated(times[:400]).sample(frac=1, random_state=0))
    assert list(pd.to_datetime(next_times(problem))) == list(times[400:])
    assert problem.layout.seasons == seasons
    np.testing.assert_array_equal(problem.panel.values[0], NOISE[:400])


@pytest.mark.parametrize(
    ("frequency", "columns"),
    [
        ("h", lambda t: {"date": t.normalize(), "hr": t.hour}),
        ("h", lambda t: {"Date": t.normalize(), "Time": t.strftime("%H.%M.%S")}),
        ("30min", lambda t: {"Date": t.normalize(), "clock": t.strftime("%H:%M")}),
        ("h", lambda t: {"year": t.year, "month": t.month, "day": t.day, "hour": t.hour}),
        ("MS", lambda t: {"Year": t.year, "Month": t.month_name()}),
        ("MS", lambda t: {"time": (t.year + (t.month - 1) / 12).round(3)}),
        ("QS", lambda t: {"year": t.year, "quarter": "Q" + t.quarter.astype(str)}),
        ("W-MON", lambda t: dict(t.isocalendar()[["year", "week"]].astype(int))),
        ("YS", lambda t: {"year": t.year}),
    ],
)
def test_the_time_is_found_in_its_parts(frequency, columns):
    times = pd.date_range("1948-01-01", periods=83, freq=frequency)
    problem = set_up(pd.DataFrame({**columns(times[:80]), "y": NOISE[:80]}))
    assert list(pd.to_datetime(next_times(problem))) == list(times[80:])


def test_numbered_steps_go_on_and_their_season_is_found():
    steps = np.arange(200)
    problem = set_up(pd.DataFrame({"t": 5 * steps, "y": NOISE[:200] + 40 * (steps % 9 == 0)}))
    assert (next_times(problem), problem.layout.seasons) == ([1000, 1005, 1010], (9,))
    assert set_up(pd.DataFrame({"t": steps, "y": NOISE[:200].cumsum()})).layout.seasons == ()


def test_transactions_become_daily_totals_with_zero_for_a_quiet_day():
    random = np.random.RandomState(1)
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.randint(60 * 86_400, size=900), "s")
    sales = pd.DataFrame({"at": times, "paid": random.gamma(2, 9, 900)})
    sales = sales[sales["at"].dt.day_of_year != 20]
    problem = set_up(sales)
    totals = sales.set_index("at")["paid"].resample("D").sum()
    np.testing.assert_allclose(problem.panel.values[0], totals)
    assert "No value for 1 of 60 days" in said(problem)["missing-periods"]
    assert "irregular" in said(problem)["repeated-times"]
    changed = set_up(sales, aggregate="mean", fill="previous")
    np.testing.assert_allclose(changed.panel.values[0], sales.resample("D", on="at")["paid"].mean())


def test_irregular_readings_are_averaged():
    hours = np.sort(np.random.RandomState(2).uniform(0, 24 * 90, 300))
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(hours.round(2), "h")
    layout = set_up(pd.DataFrame({"at": times, "reading": np.sin(hours / 200)})).layout
    assert (layout.aggregate, layout.fill) == ("mean", "interpolate")


def test_an_incomplete_month_is_not_taken_for_a_fall():
    days = dated(pd.date_range("2020-01-01", "2022-06-10"))
    assert set_up(days, frequency="monthly").layout.aggregate == "mean"  # these are not counts
    days["y"] = days["y"].round()
    assert "too low" in said(set_up(days.drop(index=99), frequency="monthly"))["missing-periods"]
    problem = set_up(days, frequency="monthly")
    np.testing.assert_allclose(
        problem.panel.values[0], days.resample("MS", on="at")["y"].sum()[:-1]
    )
    assert problem.rows.reasons == {"incomplete month": 10}


def test_a_doubled_file_is_not_doubled_sales():
    days = dated(pd.date_range("2020-01-01", periods=50))
    np.testing.assert_allclose(set_up(pd.concat([days, days[:30]])).panel.values[0], days["y"])


@pytest.mark.parametrize(
    ("start", "code"), [("03-20", "missing-periods"), ("10-20", "repeated-times")]
)
def test_a_clock_change_is_counted(start, code):
    times = pd.date_range(f"2024-{start}", periods=400, freq="h", tz="Europe/Berlin")
    problem = set_up(dated(times.tz_localize(None)))
    assert set(said(problem)) == {code}
    assert np.nanmax(problem.panel.values) <= NOISE[:400].max()


@pytest.mark.parametrize("frequency", ["D", "MS"])
def test_local_midnights_in_utc_stay_one_to_a_period(frequency):
    times = pd.date_range("2020-01-01", periods=330, freq=frequency, tz="Europe/London")
    np.testing.assert_array_equal(set_up(dated(times)).panel.values[0], NOISE[:330])


def test_closed_hours_are_skipped():
    times = pd.date_range("2024-01-01 09:00", periods=243, freq="bh")
    problem = set_up(dated(times[:240]))
    assert list(pd.to_datetime(next_times(problem))) == list(times[240:])
    assert problem.layout.seasons == (8, 40)


def test_unnamed_series_are_totalled_and_offered(shops):
    problem = set_up(shops)
    np.testing.assert_allclose(problem.panel.values[0], shops.groupby("day")["y"].sum())
    assert [alert.fix.options for alert in problem.alerts] == [{"series": "shop"}]


DAYS = pd.date_range("2024-01-01", periods=40)


@pytest.mark.parametrize(
    ("frame", "options", "cause"),
    [
        (dated(DAYS), {"horizon": 30}, "too short for a horizon of 30.*--horizon 26"),
        (dated(DAYS[:4]), {}, "too short: it has 4 days"),
        (dated(DAYS[[0] * 9]), {}, "more than one time"),
        (
            dated(DAYS.insert(0, pd.Timestamp("1924-01-01"))),
            {},
            "between 1924-01-01 and 2024-01-01",
        ),
        (dated(DAYS), {"frequency": "hourly"}, "daily, so they cannot be made hourly"),
        (dated(DAYS), {"frequency": "often"}, "not a frequency"),
        (dated(DAYS), {"target": "at"}, "no column of dates"),
        (dated(DAYS, kind=["a", "b"] * 20), {"target": "kind"}, "Only numbers"),
        (dated(DAYS, kind=["a", "b"] * 20), {"time": "kind"}, "not as dates"),
        (dated(DAYS), {"model": "ets", "params": {"trend": "up"}}, "trend takes"),
        (pd.DataFrame({"a": NOISE[:40], "b": NOISE[:40]}), {}, "no column of dates"),
    ],
)
def test_bad_input_names_its_cause(frame, options, cause):
    with pytest.raises(InputError, match=cause):
        set_up(frame, **options)


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("zone", ["Europe/Paris", "America/St_Johns"])
@pytest.mark.parametrize("frequency", ["D", "W-TUE", "MS"])
def test_times_with_a_zone_keep_their_local_dates(frequency, zone, as_text):
    times = pd.date_range(end="2024-04-06", periods=63, freq=frequency, tz=zone)
    problem = set_up(dated(times[:60].astype(str) if as_text else times[:60]))
    assert next_times(problem) == list(times[60:].strftime("%Y-%m-%d"))
    assert "UTC" in said(problem)["periods-changed"]


def test_hours_with_a_zone_go_on_through_a_clock_change():
    times = pd.date_range("2024-10-20", periods=403, freq="h", tz="Europe/Berlin")
    problem = set_up(dated(times[:400]))
    assert next_times(problem) == [time.isoformat() for time in times[400:]]
    np.testing.assert_array_equal(problem.panel.values[0], NOISE[:400])


def test_transactions_with_a_zone_are_totalled_by_local_day():
    days = pd.date_range("2024-01-01", periods=30, tz="Asia/Tokyo").repeat(20)
    times = days + pd.to_timedelta(np.random.RandomState(0).randint(86_400, size=600), "s")
    problem = set_up(dated(times), aggregate="sum")
    assert set(problem.panel.values[0].round(6)) <= set(NOISE[:600].reshape(30, 20).sum(1).round(6))


@pytest.mark.parametrize(
    ("frequency", "written"),
    [
        ("MS", lambda times: times.year * 100 + times.month),
        ("QS", lambda times: times.year * 10 + times.quarter),
        ("W-MON", lambda times: times.strftime("%G%V").astype(int)),
        ("MS", lambda times: times.strftime("%d/%m/%Y")),
        ("MS", lambda times: times.strftime("%m/%d/%Y")),
    ],
)
def test_periods_as_people_write_them(frequency, written):
    times = pd.date_range("2015-01-01", periods=123, freq=frequency)
    problem = set_up(dated(written(times[:120])), time="at")
    assert list(pd.to_datetime(next_times(problem))) == list(times[120:])
