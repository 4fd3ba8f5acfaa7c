"""`foldwise.forecast` against statsforecast's AutoETS on real series, and on a thousand at once.

Each series loses its last horizon, both sides forecast it with their defaults, and the errors are
compared. The series were chosen before any run on them, and none was used to tune the defaults.

statsforecast needs an older pandas, so it runs in an interpreter of its own. Its errors are kept
in the file that `--errors` names, and are not computed again if that exists.

Usage: python benchmarks/forecasting.py [--statsforecast-python PATH] [--errors FILE] [PART ...]
"""

import argparse
import json
import resource
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from support.isolation import empty_store_and_one_thread
from support.real import real_table

import foldwise

FREQUENCIES = {
    "yearly": ("YS", 1, 6),
    "quarterly": ("QS", 4, 8),
    "monthly": ("MS", 12, 12),
    "weekly": ("W-MON", 52, 13),
    "weekdays": ("B", 5, 10),
    "daily": ("D", 7, 14),
    "half-hourly": ("30min", 48, 48),
}
"""pandas' name for each, the season that AutoETS is told, and the horizon."""
SERIES = {
    "yearly": "fpp2/ausair fpp2/livestock fpp2/oil fpp2/wmurders datasets/Nile",
    "quarterly": "fpp2/ausbeer fpp2/austourists fpp2/euretail fpp2/qcement fpp2/qauselec "
    "datasets/UKgas",
    "monthly": "fpp2/a10 fpp2/auscafe fpp2/debitcards fpp2/elecequip fpp2/h02 fpp2/usmelec "
    "forecast/wineind forecast/gas datasets/nottem datasets/USAccDeaths",
    "weekly": "fpp3/us_gasoline:Barrels ISLR/Weekly:Volume",
    "weekdays": "fpp2/goog",
    "daily": "fpp2/hyndsight fpp2/elecdaily:Demand mosaicData/Births2015:births "
    "modeldata/Chicago:ridership",
    "half-hourly": "forecast/taylor:x",
}
AUTO_ETS = """
import json, sys
import numpy as np
from statsforecast.models import AutoETS

found = {}
for name, (values, season, horizon) in json.load(sys.stdin).items():
    past, actual = np.array(values[:-horizon]), np.array(values[-horizon:])
    own = AutoETS(season_length=season).forecast(past, horizon, level=[95])
    inside = (own["lo-95"] <= actual) & (actual <= own["hi-95"])
    found[name] = [abs(own["mean"] - actual).mean(), inside.mean()]
json.dump(found, sys.stdout)
"""


def values_of(name: str) -> Any:
    table, _, column = name.partition(":")
    return real_table(table)[column or "value"].to_numpy(dtype=float)


def accuracy(python: str | None, errors: Path | None) -> None:
    cases = {name: kind for kind, names in SERIES.items() for name in names.split()}
    kept = errors.read_text() if errors and errors.exists() else None
    if python and not kept:
        asked = {n: (values_of(n).tolist(), *FREQUENCIES[kind][1:]) for n, kind in cases.items()}
        kept = subprocess.check_output([python, "-c", AUTO_ETS], input=json.dumps(asked), text=True)
        if errors:
            errors.write_text(kept)
    theirs, rows = json.loads(kept or "{}"), []
    for name, kind in cases.items():
        values, (code, season, horizon) = values_of(name), FREQUENCIES[kind]
        past, actual = values[:-horizon], values[-horizon:]
        frame = pd.DataFrame({"at": pd.date_range("1900", None, len(past), code), "y": past})
        started = time.process_time()
        ours = pd.DataFrame(foldwise.forecast(frame, horizon=horizon, jobs=1).to_dict()["forecast"])
        scale = np.abs(past[season:] - past[:-season]).mean()
        mae, covered = theirs.get(name, (np.nan, np.nan))
        own = {
            "MASE": (ours["prediction"] - actual).abs().mean() / scale,
            "AutoETS MASE": mae / scale,
            "covered": ((ours["lower"] <= actual) & (actual <= ours["upper"])).mean(),
            "AutoETS covered": covered,
            "CPU s": time.process_time() - started,
        }
        rows.append({"series": name, "frequency": kind, **own})
    found = pd.DataFrame(rows).set_index(["frequency", "series"])
    found["ratio"] = found["MASE"] / found["AutoETS MASE"]
    print(found.round(3).to_string(), end="\n\n")
    print(found.groupby("frequency", sort=False).median().round(3).to_string(), end="\n\n")
    print(found.agg(["median", "mean"]).round(3).to_string())
    print(f"\nLower error on {(found['ratio'] < 1).sum()} of {len(found)} series.")


def scale(count: int = 1000, days: int = 730) -> None:
    random, dates = np.random.RandomState(0), pd.date_range("2023", periods=days)
    weeks = random.lognormal(0, 0.2, (count, 7))[:, np.arange(days) % 7]
    levels = np.exp(random.normal(3, 1, (count, 1)) + random.normal(0, 0.01, weeks.shape).cumsum(1))
    keys = {"day": np.tile(dates, count), "shop": np.repeat(np.arange(count), days)}
    frame = pd.DataFrame(keys | {"sales": random.poisson(levels * weeks).ravel()})

    def cpu() -> float:
        used = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(own.ru_utime + own.ru_stime for own in used)

    started, spent = time.monotonic(), cpu()
    found = foldwise.forecast(frame, series="shop", horizon=14, jobs=1).to_dict()
    print(
        f"{count:,} series of {days} days, 14 ahead, on one core: {cpu() - spent:.1f} CPU s, "
        f"{time.monotonic() - started:.1f} s in all. MAE {found['cv']['metrics']['mae']:.2f} "
        f"against the baseline's {found['baseline']['metrics']['mae']:.2f}; "
        f"intervals cover {found['coverage']:.1%}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help="accuracy or scale; both if none")
    parser.add_argument("--statsforecast-python", help="An interpreter that has statsforecast.")
    parser.add_argument("--errors", type=Path, help="A JSON file that keeps AutoETS's errors.")
    asked = parser.parse_args()
    with empty_store_and_one_thread():
        if "accuracy" in (asked.parts or ["accuracy"]):
            accuracy(asked.statsforecast_python, asked.errors)
        if "scale" in (asked.parts or ["scale"]):
            scale()


if __name__ == "__main__":
    main()
