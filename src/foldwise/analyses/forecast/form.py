"""The Model form of a forecast, which shows each guess as its field's default."""

from dataclasses import replace
from typing import Any

from foldwise.analyses.fields import Field
from foldwise.analyses.form import SpecForm
from foldwise.datasets.reading import Kind
from foldwise.text.numbers import count


class ForecastForm(SpecForm):
    def common_options(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(super().common_options()))

    def fields_of(self, name: str) -> list[Field]:
        fields = super().fields_of(name)
        if name == "target" and self.problem:
            return [replace(fields[0], usual=self.problem.layout.target, remark="")]
        return fields

    def refinements(self, name: str) -> dict[str, Any]:
        found = super().refinements(name)
        if name == "time":
            found = self.column_choices(name, (Kind.DATE, Kind.NUMERIC))
            found["label"] = name
            found["choices"] = {"guess": ()} | dict(list(found["choices"].items())[1:])
        if name == "series":
            found = self.column_choices(
                name, (Kind.CATEGORY, Kind.BOOLEAN, Kind.TEXT, Kind.NUMERIC)
            )
        if name == "level":
            found["label"] = "interval %"
        return found | (self._guesses().get(name, {}) if self.problem else {})

    def _guesses(self) -> dict[str, dict[str, str]]:
        from foldwise.analyses.forecast.frequency import frequency_of, period_of

        problem: Any = self.problem
        layout, calendar = problem.layout, problem.layout.calendar
        first, last = calendar.written(problem.span)
        return {
            "horizon": {"usual": str(layout.horizon), "remark": f"{period_of(calendar)}s ahead"},
            "time": {"usual": ", ".join(layout.time.values()), "remark": f"{first} to {last}"},
            "series": {"remark": f"{count(problem.count)} series" if layout.series else ""},
            "frequency": {"usual": frequency_of(calendar)},
            "aggregate": {"usual": layout.aggregate, "remark": "of a period's rows"},
            "fill": {"usual": layout.fill, "remark": "for a period with no value"},
            "season": {"usual": ",".join(map(str, layout.seasons)) or "none"},
            "origins": {"usual": str(len(problem.origins))},
        }

    def cost(self) -> str:
        from foldwise.analyses.forecast.frequency import period_of

        if (problem := self.problem) is None:
            return ""
        noun = period_of(problem.layout.calendar)
        sealed = f"last {count(problem.layout.horizon, noun)}" if len(problem.test) else "nothing"
        origins = count(len(problem.origins), "origin")
        return f"{count(problem.length, noun)} · {origins} · {sealed} sealed"
