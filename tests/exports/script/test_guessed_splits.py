import numpy as np
import pandas as pd
import pytest


def table(kind):
    random, own = np.random.default_rng(0), np.repeat(np.arange(30), 10)
    frame = pd.DataFrame(random.normal(size=(300, 3)).round(3), columns=list("aby"))
    if kind == "copies":
        return pd.concat([frame, frame[:100]]).assign(id=np.arange(400))
    gaps = np.arange(300) % 23 == 0
    if "group" in kind:
        frame["y"] += 3 * random.normal(size=30)[own]
        frame["patient"] = pd.Series(own).mask(gaps)
    if "time" in kind:
        day = np.arange(300) % 10 * 30 + own
        frame["y"] += day / 40
        dates = pd.Series(pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D"))
        frame["day"] = dates.mask(np.roll(gaps, 5))
    return frame.sample(frac=1, random_state=0)


@pytest.mark.parametrize("kind", ["group", "time", "group time", "copies"])
def test_the_script_makes_the_guessed_split(train, reproduces, kind):
    run = train(table(kind), target="y", features="a,b")
    split = run.to_dict()["split"]
    assert [name for name in ("group", "time", "copies") if split[name]] == kind.split()
    reproduces(run)


def test_the_script_drops_copies_that_have_new_ids(train, reproduces):
    run = train(table("copies"), target="y", features="a,b", drop_duplicates=True)
    assert len(reproduces(run)["data"]) == 300


def test_the_report_gives_the_reason(train, tmp_path):
    run = train(table("time"), target="y", features="a,b")
    text = run.export("report", tmp_path / "report.md").read_text()
    assert "by time: rows close in day have similar y" in text


def test_the_script_splits_a_monthly_series_between_years(train, reproduces):
    step, random = np.arange(200), np.random.default_rng(0)
    frame = pd.DataFrame({"year": 2000 + step // 12, "month": 1 + step % 12})
    frame = frame.assign(y=random.normal(size=200).cumsum()).sample(frac=1, random_state=0)
    run = train(frame, target="y", features="year,month")
    assert run.to_dict()["split"]["time"] == "year"
    reproduces(run)
