import numpy as np
import pytest

N = 200
rng = np.random.default_rng(0)
WORDS = ["the", "food", "was", "good", "but", "service", "very", "slow", "and", "we", "left", "it"]
NAMES = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ida", "Jo", "Kit", "Lu", "Mo", "Ned"]
SCATTERED = rng.choice(np.arange(10_000, 99_000), N, replace=False)


def phrases(words, length):
    return [" ".join(rng.choice(words, length)) for _ in range(N)]


IDENTIFIERS = {
    "n": np.arange(N),
    "instant": np.arange(1, N + 1),
    "shuffled": rng.permutation(N),
    "first": np.arange(5001, 5001 + N),
    "id": SCATTERED,
    "CustomerID": SCATTERED,
    "userid": SCATTERED,
    "Sample code number": np.append(SCATTERED[:-10], SCATTERED[:10]),
    "Unnamed: 0": np.sort(SCATTERED),
    "ticket": [f"A/5 {number}" for number in SCATTERED],
    "name": phrases(NAMES, 4),
    "email": [f"u{number}@example.org" if number % 3 else None for number in SCATTERED],
}
FEATURES = {
    "price": SCATTERED,
    "amount_paid": SCATTERED,
    "area": np.sort(SCATTERED),
    "dose": np.arange(N) * 0.5,
    "year": np.arange(1820, 1820 + N),
    "season": np.arange(1820, 1820 + N),
    "day": np.arange(1, N + 1),
    "acid": rng.normal(size=N),
    "store_id": rng.integers(1, 9, N),
    "city": rng.choice(NAMES, N),
    "review": phrases(WORDS, 12),
    "tags": phrases(WORDS, 3),
    "remark": phrases(WORDS, 4),
    "shouted": [text.upper() for text in phrases(WORDS, 9)],
    "评论": ["".join(rng.choice(list("这个产品非常好用质量不错"), 20)) for _ in range(N)],
    "when": np.datetime64("2020-01-01") + np.arange(N),
}
TRAINING = np.sort(rng.choice(N, 160, replace=False))


@pytest.mark.parametrize("name", IDENTIFIERS)
def test_row_numbers_keys_and_names_are_left_out(check, name):
    found = check({name: IDENTIFIERS[name]}, rows=TRAINING)
    assert list(found.left_out.values()) == ["identifier"]
    assert len(found.of("identifier")) == 1


@pytest.mark.parametrize("name", FEATURES)
def test_prose_and_unique_or_sorted_measurements_stay(check, name):
    found = check({name: FEATURES[name]}, rows=TRAINING)
    assert (found.left_out, found.of("identifier")) == ({}, [])


def test_a_counter_is_found_in_any_place_and_from_any_start(check):
    assert list(check({"price": SCATTERED, "seq": np.arange(N) + 7001}).left_out) == ["seq"]


def test_a_named_identifier_is_used_and_still_gets_its_alert(check):
    found = check({"id": SCATTERED}, named=["id"])
    assert found.left_out == {}
    assert "you chose it" in found.of("identifier")[0].message


def test_an_x_of_1_2_3_stays_when_it_is_all_there_is(check, rng):
    y = rng.normal(size=30)
    assert check({"level": np.arange(1, 31), "y": y}, noise=False).left_out == {}
    assert check({"id": np.arange(1, 31), "y": y}, noise=False).left_out == {"id": "identifier"}


def test_a_key_that_rows_share_stays_and_offers_a_grouped_split(check):
    found = check({"patient_id": np.repeat(np.arange(40), 5)})
    assert found.left_out == {}
    assert found.of("identifier")[0].fix.options == {"group": "patient_id"}


@pytest.mark.parametrize("name", ["financial_aid", "cell number", "customer", "rank", "puesto"])
def test_distinct_whole_numbers_that_predict_the_target_stay(check, rng, name):
    x = rng.permutation(N) + 1 if name in ("rank", "puesto") else SCATTERED
    y = x / x.std() + rng.normal(size=N)
    assert check({name: x, "y": y}).left_out == {}
    assert check({name: x, "y": (y > np.median(y)) * 1}).left_out == {}


def test_a_rank_stays_in_a_file_sorted_by_it_unless_it_ranks_the_target(check, rng):
    rank = np.arange(1, N + 1)
    assert check({"Rank": rank, "y": rng.normal(-rank, 40)}).left_out == {}
    y = rng.normal(size=N)
    assert list(check({"Rank": rank, "y": np.sort(y)}).left_out) == ["Rank"]
    assert list(check({"Rank": y.argsort().argsort() + 1, "y": y}).left_out) == ["Rank"]


def test_row_numbers_of_a_file_sorted_by_class_go_even_once_shuffled(check, rng):
    for n in (np.arange(N), rng.permutation(N)):
        assert check({"sample": n, "y": (n >= 80) * 1}).left_out == {"sample": "identifier"}


def test_a_likely_key_that_says_nothing_of_the_target_is_left_out(check, rng):
    found = check({"order_no": SCATTERED, "y": rng.normal(size=N)})
    assert found.left_out == {"order_no": "identifier"}
