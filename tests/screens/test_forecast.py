"""A forecast in the app."""

import numpy as np
import pandas as pd

from foldwise.runs.jobs import control


async def test_two_keys_lead_from_dates_and_values_to_a_curve(drive, tmp_path, monkeypatch):
    monkeypatch.setattr(control, "submit", lambda *args, **_: control.run_here(*args[:3]))
    months = pd.period_range("2018-01", periods=72, freq="M")
    values = 100 + np.arange(72) + 30 * (months.month == 7)
    pd.DataFrame({"month": months, "guests": values}).to_csv(
        file := tmp_path / "a.csv", index=False
    )
    async with drive(file=str(file), jobs=1) as user:
        await user.press("r", "enter")
        await user.trained()
        await user.sees("Forecast of guests")
        assert user.session.run.result().forecast[-1].time == "2024-12-01"
        await user.press("]", "left", "left")
        await user.sees("back: 24")
        assert "95% interval" not in user.text()
        await user.press("3")
        await user.sees("72 months · 5 origins · last 12 months sealed")
