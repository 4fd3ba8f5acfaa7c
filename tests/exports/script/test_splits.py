"""The script draws the run's own rows and baseline, whether the split was chosen or guessed."""

import numpy as np
import pandas as pd
import pytest

sweep = pytest.mark.sweep


def patients(count=60, each=3):
    random = np.random.default_rng(0)
    who = np.repeat(np.arange(count), each)
    return pd.DataFrame(
        {
            "patient_id": pd.Series(who).map("p{:05}".format).mask(random.random(len(who)) < 0.03),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(who + np.arange(len(who)) % 3, "D"),
            "x": (random.normal(size=count)[who] + random.normal(0, 0.1, len(who))).round(4),
            "y": random.choice(["no", "yes"], count)[who],
        }
    ).sample(frac=1, random_state=0)


def shops(count=1, days=120):
    random = np.random.default_rng(0)
    level = (random.normal(size=(count, days)) + 0.3).cumsum(axis=1) + 9 * np.arange(count)[:, None]
    return pd.DataFrame(
        {
            "day": np.tile(pd.date_range("2020-01-01", periods=days), count),
            "shop": np.repeat([f"s{number}" for number in range(count)], days),
            "x": random.normal(size=level.size).round(4),
            "share": random.integers(1, 4, level.size),
            "y": level.ravel().round(3),
        }
    )


def undated():
    return shops().assign(day=lambda rows: rows.day.mask(rows.index % 40 == 7))


def lagged():
    return shops().assign(before=lambda rows: rows.y.shift())


def copied():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.normal(size=(90, 3)).round(3), columns=["a", "b", "c"])
    rows = rows.assign(a=rows.a.mask(rows.a > 1), kind=random.choice(["u", "v", None], 90))
    rows = rows.assign(y=random.integers(2, size=90)).sample(240, replace=True, random_state=0)
    return rows.assign(id=range(240))


NESTED = {"model": "tree", "grid": "max_depth=1,3", "nested": True}
BY_DAY = {"time": "day"}
QUICK = [
    (patients, {}, {"group": "patient_id"}),
    (copied, {}, {"copies": True}),
    (undated, {}, BY_DAY),
]
MORE = [
    *((patients, {"cv": cv}, {"group": "patient_id"}) for cv in ("repeated", "holdout")),
    *((copied, {"cv": cv}, {"copies": True}) for cv in ("repeated", "holdout")),
    (copied, NESTED | {"where": "id>30"}, {"copies": True}),
    (copied, {"bin_target": 0.5}, {"copies": True}),
    (patients, NESTED, {"group": "patient_id"}),
    (patients, NESTED | BY_DAY | {"group": "patient_id"}, BY_DAY),
    (lambda: patients(8000, 2), {"cv": "repeated", "repeats": 2}, {"group": "patient_id"}),
    (lambda: shops(6, 40), BY_DAY | {"weight": "share", "features": "x"}, BY_DAY),
    (lambda: shops(6, 40), BY_DAY | {"bin_target": [20, 40]}, BY_DAY),
    (lambda: shops(20, 20), BY_DAY | NESTED | {"group": "shop"}, BY_DAY),
    (lagged, BY_DAY | {"fit_where": "x<1"}, BY_DAY),
    (undated, {"where": "y!=0", "cv": "holdout"}, BY_DAY),
]


@pytest.mark.parametrize(
    ("make", "options", "split"), [*QUICK, *(pytest.param(*case, marks=sweep) for case in MORE)]
)
def test_the_script_makes_the_same_split(train, reproduces, tmp_path, make, options, split):
    make().to_csv(path := tmp_path / "rows.csv", index=False)
    run = train(path, target="y", **options)
    document, found = run.to_dict(), reproduces(run)
    assert split.items() <= document["split"].items()
    assert [len(found[side]) for side in ("train", "test")] == [
        document["rows"][side] for side in ("train", "test")
    ]
    assert "baseline" in found
    assert document["baseline_rule"]["latest"] or "shop" not in make()
