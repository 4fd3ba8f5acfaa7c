"""The generated samples that have a row for each item of a basket or a user."""

import numpy as np
import pandas as pd

_MEALS = {
    ("pasta", "tomato sauce", "parmesan"): 0.12,
    ("burgers", "buns", "ketchup"): 0.08,
    ("tortillas", "beans", "salsa"): 0.06,
    ("flour", "sugar", "butter", "eggs"): 0.07,
    ("cereal", "milk"): 0.15,
    ("tea", "biscuits"): 0.09,
}
_STAPLES = (
    "milk", "bread", "bananas", "eggs", "apples", "cheese", "coffee", "yogurt", "onions", "rice",
    "chicken", "juice", "carrots", "soap", "lemons", "fish", "honey", "nuts", "olives", "candles",
)  # fmt: skip
_THEMES = {
    "Orbit": 0, "Comet": 0, "Robot": 0, "Alibi": 1, "Witness": 1, "Heist": 1,
    "Waltz": 2, "Promise": 2, "Wedding": 2, "Dragon": 3, "Wizard": 3, "Castle": 3,
}  # fmt: skip
_ADJECTIVES = (
    "Last", "Silent", "Golden", "Second", "Hidden", "Winter", "Broken", "Distant", "Little",
    "Midnight", "Crimson", "Paper", "Endless", "Northern", "Borrowed",
)  # fmt: skip


def baskets(orders: int = 3000) -> pd.DataFrame:
    """Return orders in which the parts of a meal go together, and nothing else does."""
    random = np.random.RandomState(5)
    shares = {item: 0.02 for meal in _MEALS for item in meal}
    shares |= {item: 0.9 / (rank + 3) for rank, item in enumerate(_STAPLES)}
    names = list(shares)
    held = random.rand(orders, len(names)) < np.array(list(shares.values()))
    for meal, share in _MEALS.items():
        planned = random.rand(orders) < share
        for item in meal:
            held[:, names.index(item)] |= planned & (random.rand(orders) < 0.75)
    rows, columns = np.nonzero(held)
    return pd.DataFrame({"order": rows + 1001, "product": np.array(names)[columns]})


def ratings(viewers: int = 600) -> pd.DataFrame:
    """Return ratings by viewers who each favour one kind of film, and one theme within it."""
    random = np.random.RandomState(6)
    films = np.array([f"The {adjective} {theme}" for theme in _THEMES for adjective in _ADJECTIVES])
    themes = np.repeat(np.arange(len(_THEMES)), len(_ADJECTIVES))
    kinds, fame = np.array(list(_THEMES.values()))[themes], random.lognormal(0, 0.7, len(films))
    parts = []
    for viewer in range(1, viewers + 1):
        favourite = random.randint(len(films))
        taste = (kinds == kinds[favourite]) * 1.6 + (themes == themes[favourite])
        odds = fame * np.exp(taste)
        seen = random.choice(len(films), random.randint(6, 25), False, odds / odds.sum())
        stars = (2.3 + 0.8 * taste[seen] + random.normal(0, 0.8, len(seen))).round().clip(1, 5)
        days = np.datetime64("2023-01-01") + random.randint(0, 730, len(seen))
        columns = {"film": films[seen], "stars": stars.astype(int), "watched_on": days}
        parts.append(pd.DataFrame({"viewer": f"V{viewer}", **columns}))
    return pd.concat(parts, ignore_index=True)
