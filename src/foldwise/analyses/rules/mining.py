"""Finding, checking and folding association rules. Scripts hold copies of these functions.

A rule is a tuple: its antecedent's items, its consequent, the baskets that hold all of them, and
the baskets that hold the antecedent. Too many item sets or rules raise an `OverflowError`.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from foldwise.engine.predictions import Array

MOST_SETS = 250_000
MOST_RULES = 100_000


def least_count(support: float, baskets: int) -> int:
    """Return the fewest baskets that reach a support."""
    return max(math.ceil(support * baskets - 1e-9), 1)


def frequent_sets(
    matrix: Any, least: int, max_items: int | None, most: int
) -> dict[tuple[int, ...], int]:
    """Return how many baskets hold each set of items, for the sets in `least` baskets or more.

    A set is grown from its rarest item, by intersecting bit sets over only that item's baskets.
    """
    counts = np.bincount(matrix.indices, minlength=matrix.shape[1])
    order = np.argsort(counts, kind="stable")
    order = order[counts[order] >= least]
    found: dict[tuple[int, ...], int] = {(item,): int(counts[item]) for item in order.tolist()}
    matrix = matrix[:, order]
    by_item, most = matrix.tocsc(), most + len(found)

    def grow(start: tuple[int, ...], partners: list[tuple[int, int]]) -> None:
        for at, (item, bits) in enumerate(partners, start=1):
            found[items := (*start, item)] = bits.bit_count()
            # Every subset of a frequent set is frequent too.
            if len(found) > most or 1 << len(start) > most:
                raise OverflowError
            if len(items) != max_items and at < len(partners):
                later = [
                    (other, both)
                    for other, theirs in partners[at:]
                    if (both := bits & theirs).bit_count() >= least
                ]
                if later:
                    grow(items, later)

    for at, item in enumerate(order.tolist()):
        own = matrix[by_item.indices[by_item.indptr[at] : by_item.indptr[at + 1]]]
        is_partner = np.bincount(own.indices, minlength=len(order)) >= least
        is_partner[: at + 1] = False
        kept = is_partner[own.indices]
        baskets = np.repeat(np.arange(own.shape[0]), np.diff(own.indptr))[kept]
        held = np.zeros((is_partner.sum(), own.shape[0]), bool)
        held[np.cumsum(is_partner)[own.indices[kept]] - 1, baskets] = True
        bits = [int.from_bytes(row) for row in np.packbits(held, axis=1)]
        grow((item,), list(zip(order[is_partner].tolist(), bits, strict=True)))
    return found


def rules_among(sets: dict[tuple[int, ...], int], confidence: float) -> Iterator[Any]:
    """Yield the rules with one consequent that reach a confidence."""
    confidence -= 1e-12
    for items, count in sets.items():
        for at in range(len(items) if len(items) > 1 else 0):
            antecedent = items[:at] + items[at + 1 :]
            if count >= confidence * (covered := sets[antecedent]):
                yield antecedent, items[at], count, covered


def count_in(matrix: Any, rules: list[Any]) -> tuple[Array, Array, Array]:
    """Return the baskets with each whole rule, with its antecedent, and the first by chance.

    Large baskets hold more of everything, so chance is worked out among baskets of like size.
    """
    sizes = np.round(10 * np.log1p(np.diff(matrix.indptr)))
    _, group, members = np.unique(sizes, return_inverse=True, return_counts=True)
    # Each group of baskets gets whole words of bits, so that its counts can be added up apart.
    words = -(-members // 64)
    starts = np.cumsum(words) - words
    place = np.argsort(np.argsort(group, kind="stable"))
    place += (64 * starts - np.cumsum(members) + members)[group]
    longest = max(len(rule[0]) for rule in rules)
    padded = [(rule[1], *rule[0], *rule[0][:1] * (longest - len(rule[0]))) for rule in rules]
    used, items = np.unique(padded, return_inverse=True)
    cells = matrix[:, used].tocoo()
    bits, place = np.zeros((len(used), words.sum()), np.uint64), place[cells.row]
    np.bitwise_or.at(bits, (cells.col, place // 64), np.uint64(1) << (place % 64).astype(np.uint64))

    def by_group(own: Array) -> Array:
        return np.add.reduceat(np.bitwise_count(own), starts, axis=1, dtype=int)

    shares, found = by_group(bits) / members, []
    for some in np.array_split(items, 1 + len(items) * bits.shape[1] // 100_000):
        covered = bits[some[:, 1]]
        for column in some.T[2:]:
            covered &= bits[column]
        whole, counts = np.bitwise_count(covered & bits[some[:, 0]]), by_group(covered)
        found.append((whole.sum(1, int), counts.sum(1), (counts * shares[some[:, 0]]).sum(1)))
    count, covered, expected = map(np.concatenate, zip(*found, strict=True))
    return count, covered, expected


def at_least(count: Any, trials: Any, share: Any) -> Any:
    """Return the binomial probability of `count` or more."""
    from scipy.special import bdtrc

    return bdtrc(count - 1, trials, np.minimum(share, 1))


def check_rules(
    matrix: Any, rules: list[Any], support: float, confidence: float, max_items: Any, seed: int
) -> tuple[Array, Array, Array, int]:
    """Return the held-out confidences, which rules hold, which beat size, and how many were tried.

    The baskets are cut into two halves. The rules that each half yields are tested on the other,
    with Bonferroni's correction, so the chance that any false rule holds is under 5%. Shuffled
    baskets of unequal sizes have lifts above 1 too, so none holds unless one is beyond that.
    """
    side = np.random.RandomState(seed).permutation(matrix.shape[0]) % 2
    halves = [matrix[side == 0], matrix[side == 1]]
    counts = [count_in(half, rules) for half in halves]
    shares = np.array([count / np.where(covered, covered, np.nan) for count, covered, _ in counts])
    found, passed, tried = [], np.zeros((2, len(rules)), bool), 0
    for own, other in ((0, 1), (1, 0)):
        least, sets = max(least_count(support, halves[own].shape[0]), 2), None
        while sets is None:
            try:
                sets = frequent_sets(halves[own], least, max_items, 2 * MOST_SETS)
            except OverflowError:
                least += 1 + least // 4
        many = sum(1 for _ in rules_among(sets, confidence))
        found.append((counts[own][0] >= least) & (shares[own] >= confidence - 1e-12))
        count, covered, expected = counts[other]
        overall = halves[other].mean(axis=0)[[rule[1] for rule in rules]]
        chance = at_least(count, covered, np.array([overall, expected / np.maximum(covered, 1)]))
        passed |= found[own] & (chance * many <= 0.025)
        tried += many
    only = [found[0] & ~found[1], found[1] & ~found[0]]
    held_out = np.select(only, list(shares[::-1]), np.fmin(*shares))
    beyond_size = passed[0] & passed[1]
    return held_out, passed[0] & beyond_size.any(), beyond_size, tried


def fold_rules(rules: list[Any], holds: list[bool]) -> list[int | None]:
    """Return for each rule the simpler one that it does not clearly improve on, if there is one."""
    merits = [(held, rule[2] / rule[3]) for rule, held in zip(rules, holds, strict=True)]
    under: list[int | None] = [None] * len(rules)
    best: dict[tuple[Any, int], int | None] = {}

    def best_simpler(antecedent: tuple[int, ...], consequent: int) -> int | None:
        found = None
        for at in range(len(antecedent) if len(antecedent) > 1 else 0):
            if (key := (antecedent[:at] + antecedent[at + 1 :], consequent)) not in best:
                best[key] = best_simpler(*key)
            if (own := best[key]) is not None and (found is None or merits[own] > merits[found]):
                found = own
        return found

    for at in sorted(range(len(rules)), key=lambda at: len(rules[at][0])):
        antecedent, consequent, count, covered = rules[at]
        simpler = best_simpler(antecedent, consequent)
        if simpler is not None and holds[simpler] >= holds[at]:
            share = merits[simpler][1]
            if merits[at][1] <= share or at_least(count, covered, share) > 0.001:
                under[at] = simpler
        is_best = simpler is None or (under[at] is None and merits[at] > merits[simpler])
        best[antecedent, consequent] = at if is_best else simpler
    return under


def association_rules(
    matrix: Any, names: list[str], support: float, confidence: float, max_items: Any, seed: int
) -> tuple[list[dict[str, Any]], int]:
    """Return every rule of all the baskets, by lift, and how many were tried in checking them."""
    baskets = matrix.shape[0]
    sets = frequent_sets(matrix, least_count(support, baskets), max_items, MOST_SETS)

    def lift(rule: Any) -> Any:
        return rule[2] * baskets / (rule[3] * sets[(rule[1],)])

    rules = sorted(rules_among(sets, confidence), key=lambda rule: (-lift(rule), -rule[2], rule))
    if not rules:
        return [], 0
    *checked, tried = check_rules(matrix, rules, support, confidence, max_items, seed)
    held_out, holds, beyond_size = (own.tolist() for own in checked)
    checks = zip(rules, held_out, holds, beyond_size, fold_rules(rules, holds), strict=True)
    return [
        {
            "antecedent": tuple(names[item] for item in sorted(rule[0])),
            "consequent": names[rule[1]],
            "count": rule[2],
            "support": rule[2] / baskets,
            "confidence": rule[2] / rule[3],
            "lift": lift(rule),
            "held_out_confidence": None if math.isnan(share) else share,
            "holds": held,
            "beyond_size": beyond,
            "folded_under": under,
        }
        for rule, share, held, beyond, under in checks
    ], tried
