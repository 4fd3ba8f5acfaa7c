"""A key draws one frame, and what was drawn ahead of it is what it would have drawn."""

import pytest

from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.runs.jobs import control, requests
from foldwise.runs.store.root import Store
from foldwise.screens.session.training import Training
from foldwise.views import layout_cache

IRIS = {"file": "iris", "target": "species", "size": (120, 40)}


@pytest.fixture
def asked(monkeypatch):
    """The explanations that the app asks for. No worker starts, and none is answered."""
    names = []

    def ask(run, function, name, *_):
        names.append(name)
        raise AssertionError(f"The worker was asked for {name}.")

    monkeypatch.setattr(Training, "start_worker", lambda self: None)
    monkeypatch.setattr(requests, "ask", ask)
    return names


def frames_of(app, monkeypatch):
    """Return a list that gets, for each frame, how many charts were laid out since the last."""
    frames, views = [], []
    lay_out, display = layout_cache.lay_out, app._display

    def counted(*args, **options):
        views.append(args)
        return lay_out(*args, **options)

    def displayed(screen, update):
        if update is not None:
            frames.append(len(views))
            views.clear()
        display(screen, update)

    monkeypatch.setattr(layout_cache, "lay_out", counted)
    monkeypatch.setattr(app, "_display", displayed)
    return frames, views


async def test_the_next_view_is_ready_and_is_the_same_as_if_it_were_not(drive, asked, monkeypatch):
    run = control.run_here(Store(), read_table("iris"), make_spec({"target": "species", "jobs": 1}))
    requests.explain(run, "features", {})  # for the overview
    keys, seen = "2]]34]]", {}
    for warm_up in (False, True):
        (Store().root / "session.json").unlink(missing_ok=True)
        async with drive(**IRIS, warm_up=warm_up) as user:
            user.session.select(run)
            await user.settle()
            frames, views = frames_of(user.app, monkeypatch)
            drawn = []
            for key in keys:
                frames.clear()
                views.clear()
                await user.press(key)
                drawn.append((user.text(), list(frames)))
            seen[warm_up] = drawn
    assert [text for text, _ in seen[True]] == [text for text, _ in seen[False]]
    ahead = [frames for key, (_, frames) in zip(keys, seen[True], strict=True) if key != "4"]
    assert ahead == [[0]] * 6
    assert asked == []


async def test_a_key_that_changes_two_panes_draws_one_frame(drive, monkeypatch):
    async with drive(**IRIS) as user:
        await user.press("3")
        before, (frames, _) = user.text(), frames_of(user.app, monkeypatch)
        await user.press("down")
        assert len(frames) == 1
        assert user.text() != before
