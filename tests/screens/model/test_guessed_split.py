import numpy as np
import pandas as pd


async def test_a_guessed_split_gives_its_reason_and_one_key_undoes_it(drive, tmp_path):
    random, path = np.random.default_rng(0), tmp_path / "walk.csv"
    frame = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=120)})
    frame.assign(price=random.normal(size=120).cumsum()).to_csv(path, index=False)
    async with drive(file=str(path), target="price") as user:
        await user.press("3")
        await user.sees("rows close in day have similar price")
        await user.press("S")
        await user.sees("shuffled")
        assert user.session.spec.shuffle
        await user.press("S", "r")
        await user.sees("Split by time: rows close in day have similar price.")
        assert "5 folds by time" in user.text()
        await user.press("S")
        await user.sees("5 folds, 96 rows")
        assert user.session.spec.shuffle and user.session.run.result().split.time is None
