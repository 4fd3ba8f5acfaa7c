"""The choice that steps a model's main parameter, and the line of scores that follows it."""

from foldwise.engine.explanations.mechanisms.knob import knob_scores
from foldwise.engine.metrics import METRICS
from foldwise.engine.models.knobs import knob_values, knobs_of, spell_knob
from foldwise.engine.result import Result
from foldwise.engine.spec import Value
from foldwise.text.numbers import count, score
from foldwise.views.blocks import Line
from foldwise.views.result_view import Choice, RunContext

NO_KNOB = "as trained"


def knob_choice(prefers: str = "") -> Choice:
    """Return a choice whose arrows step the parameter `prefers`, or else the model's main one."""

    def options(run: RunContext[Result]) -> list[str]:
        names = sorted(knobs_of(run.result), key=lambda name: name != prefers)
        own = [_own(run, name) for name in names[:1]] or [NO_KNOB]
        return list(dict.fromkeys([*own, *(each for n in names for each in _settings(run, n))]))

    def step(run: RunContext[Result], knob: str, steps: int) -> str:
        settings = [knob] if knob == NO_KNOB else _settings(run, knob.partition("=")[0])
        return settings[max(min(settings.index(knob) + steps, len(settings) - 1), 0)]

    return Choice("knob", options, arrows=True, step=step)


def change(run: RunContext[Result], knob: str) -> dict[str, str]:
    """Return an explanation's arguments for a setting: none if it is the run's own."""
    unchanged = knob == NO_KNOB or knob == _own(run, knob.partition("=")[0])
    return {} if unchanged else {"knob": knob}


def knob_lines(run: RunContext[Result], knob: str) -> list[Line]:
    """Return the training and validation scores at a setting."""
    if knob == NO_KNOB:
        return []
    result, text = run.result, "{}: {} {} on fitted rows, {} held out"
    label = METRICS[result.metric].label
    if not change(run, knob):
        own = (score(each.get(result.metric)) for each in (result.fitted, result.cv.metrics))
        return [Line(text.format(knob, label, *own) + ".")]
    found = run.explain(knob_scores, knob=knob)
    text = text.format(knob, label, score(found.scores.fitted), score(found.scores.held_out))
    sample = f", from {count(found.sampled, 'row')}" if found.sampled else ""
    return [Line(f"{text} (this run: {score(found.own)}){sample}.")]


def _own_value(run: RunContext[Result], name: str) -> Value:
    return run.result.params.get(name, run.spec.preparation.poly or 1)


def _own(run: RunContext[Result], name: str) -> str:
    return spell_knob(name, _own_value(run, name))


def _settings(run: RunContext[Result], name: str) -> list[str]:
    """Return the settings of one parameter in rising order, with the run's own among them."""

    def size(value: Value) -> float:
        if name == "gamma" and isinstance(value, str):  # about this, on scaled features
            return 1 / len(run.result.features)
        return value if isinstance(value, int | float) else float("inf")

    values = sorted([*knob_values(run.result, name), _own_value(run, name)], key=size)
    return list(dict.fromkeys(spell_knob(name, value) for value in values))
