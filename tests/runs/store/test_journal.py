from contextlib import closing

from hypothesis import given
from hypothesis import strategies as st

from foldwise.engine.units import Candidate, Outcome, Unit
from foldwise.runs.store.journal import Journal

TREE = Candidate("tree")
UNITS = [Unit((fold,), (TREE,)) for fold in range(4)]


def record(path, units):
    """Return the file's size after each unit."""
    with closing(Journal(path)) as journal:
        for unit in units:
            journal.record(unit, [Outcome(candidate=TREE, score=unit.fold[0])])
            yield path.stat().st_size


def recalled(path):
    with closing(Journal(path)) as journal:
        return [outcome.score for unit in UNITS for outcome in journal.recall(unit)]


@given(share=st.floats(0, 1, exclude_max=True), harm=st.sampled_from(["cut", "flip", "zero"]))
def test_damage_costs_only_the_entries_from_there_on(tmp_path_factory, share, harm):
    path = tmp_path_factory.mktemp("journal") / "journal"
    ends = list(record(path, UNITS))
    content, place = bytearray(path.read_bytes()), int(share * ends[-1])
    if harm == "flip":
        content[place] ^= 0xFF
    else:
        content[place:] = bytes(len(content) - place if harm == "zero" else 0)
    path.write_bytes(content)

    sound = sum(end <= place for end in ends)
    assert recalled(path) == list(range(sound))
    list(record(path, UNITS[sound:]))
    assert recalled(path) == [0, 1, 2, 3]
