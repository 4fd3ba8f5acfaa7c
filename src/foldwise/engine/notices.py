"""The alerts that are raised while a problem is built or trained, and not by a check."""

from foldwise.engine.alert import AlertKind, Severity

NOTICES: dict[str, AlertKind] = {}


def _notice(code: str, severity: Severity, help: str) -> AlertKind:
    return NOTICES.setdefault(code, AlertKind(code, severity, help))


GROUPED = _notice(
    "grouped",
    Severity.INFO,
    "A column identifies recurring people or things whose rows have similar targets, so each "
    "of them stays on one side of every split. `--shuffle` turns this off.",
)
TIME_ORDERED = _notice(
    "time-ordered",
    Severity.INFO,
    "Rows that are close in a date column have similar targets, so models are fitted on earlier "
    "rows and scored on later ones. `--shuffle` turns this off.",
)
FOLDS_CHANGED = _notice(
    "folds-changed",
    Severity.WARNING,
    "The rows, groups or classes are too few for the split that was asked for or guessed, or a "
    "chosen split ignores subjects or time. The message says what was done.",
)
PREPARATION_CHANGED = _notice(
    "preparation-changed",
    Severity.INFO,
    "A step could not be done as asked, so a close one was: log(1 + x) for a column with zeros, "
    "or repeated rows for SMOTE or class weights.",
)
NO_EFFECT = _notice(
    "no-effect",
    Severity.WARNING,
    "An option or a parameter was given that does nothing with these columns and other choices.",
)
TEST_OVERLAPS = _notice(
    "test-overlaps",
    Severity.WARNING,
    "The test file shares groups with the training rows, or is not later than they are, so its "
    "score may flatter the model.",
)
DRIFT = _notice(
    "drift",
    Severity.WARNING,
    "A feature is distributed differently in the new rows or the test file than in the training "
    "rows, by at least a tenth of the rows and by more than chance. `foldwise drift` shows how.",
)
FITTED_ROWS = _notice(
    "fitted-rows",
    Severity.WARNING,
    "Some of the rows given to `score` are rows that the model was fitted to, which flatter it.",
)
SEALED_ROWS = _notice(
    "sealed-rows",
    Severity.INFO,
    "Some of the rows given to `score` are in the run's test set, so that counts as a look.",
)
UNSCORED_ROWS = _notice(
    "unscored-rows",
    Severity.WARNING,
    "Some of the rows given to `score` have no actual value, no prediction, or a third class "
    "where the model knows two, and are left out.",
)
UNFAMILIAR_ROWS = _notice(
    "unfamiliar-rows",
    Severity.WARNING,
    "Some of the rows given to `score` are of a class that the model never saw, fail the run's "
    "`--where`, or lack its weights. They are scored all the same.",
)
SCORE_DROP = _notice(
    "score-drop",
    Severity.WARNING,
    "On the rows given to `score`, the model does worse than it first did, by more than chance "
    "and by at least a tenth of its lead over the baseline.",
)
CONVERGENCE = _notice(
    "convergence",
    Severity.WARNING,
    "The optimiser reached its iteration cap, so the fit may fall short.",
)
LIBRARY_WARNING = _notice(
    "library-warning",
    Severity.WARNING,
    "A library warned during a fit. Each kind of warning is passed on once.",
)
LIBRARY_MISSING = _notice(
    "library-missing",
    Severity.INFO,
    "LightGBM cannot be loaded on this machine, so auto did without it and may score a little "
    "lower.",
)
FAILED_CANDIDATES = _notice(
    "failed-candidates",
    Severity.WARNING,
    "Some candidates of a search gave no score, and are not ranked. The search view says why.",
)
NO_STRUCTURE = _notice(
    "no-structure",
    Severity.WARNING,
    "What was found is no better than what the same method finds in structureless data, so it may "
    "be chance.",
)
SAMPLED = _notice(
    "sampled",
    Severity.INFO,
    "A step that would take too much time or memory on all the rows used a random sample of them.",
)
FOLLOWS_CATEGORY = _notice(
    "follows-category",
    Severity.WARNING,
    "One category alone tells which cluster a row is in, so the clusters add little to it.",
)
UNSUITED_METHOD = _notice(
    "unsuited-method",
    Severity.WARNING,
    "These clusters are no better than chance, but a method for other shapes finds real ones.",
)
OUTLIER_CLUSTERS = _notice(
    "outlier-clusters",
    Severity.WARNING,
    "Some clusters hold only a few outliers, or many rows are left out of every cluster as noise.",
)
UNSTABLE_CLUSTERS = _notice(
    "unstable-clusters",
    Severity.WARNING,
    "Some clusters are not found again in resamples of the rows.",
)
PARTIAL_BASKETS = _notice(
    "partial-baskets",
    Severity.WARNING,
    "`--sample` drew rows of a table with a row for each item, so most baskets lack some items.",
)
UNUSED_COLUMN = _notice(
    "unused-column",
    Severity.WARNING,
    "A column looks like the time or the rating of a recommendation, and was not named as one.",
)
MISSING_PERIODS = _notice(
    "missing-periods",
    Severity.INFO,
    "Some periods of a series to forecast have no value. `--fill` says what they get. It is a "
    "warning if more than a tenth are filled.",
)
REPEATED_TIMES = _notice(
    "repeated-times",
    Severity.INFO,
    "The times of a series to forecast are irregular, or some periods have several rows. "
    "`--frequency` and `--aggregate` say how they become one value, and `--series` parts them.",
)
PERIODS_CHANGED = _notice(
    "periods-changed",
    Severity.INFO,
    "A forecast skips the days or hours that never have a row, leaves out the total of an "
    "incomplete period, or starts earlier for a series that ends earlier.",
)
SHORT_SERIES = _notice(
    "short-series",
    Severity.WARNING,
    "A series is too short for its season, for three origins or for a sealed last stretch.",
)
CONSTANT_SERIES = _notice("constant-series", Severity.INFO, "A series to forecast never changes.")
SERIES_FAILED = _notice(
    "series-failed",
    Severity.WARNING,
    "No model could be fitted to some series, which get a baseline's forecast, or none if they "
    "have no values. The other series are not affected.",
)
FUTURE_VALUES = _notice(
    "future-values",
    Severity.INFO,
    "Rows after the target's last value give other columns' future values. A column is used ahead "
    "only if it has one for every period of the horizon.",
)
LOW_COVERAGE = _notice(
    "low-coverage",
    Severity.WARNING,
    "The intervals of past forecasts missed far more values than their level allows: over 15%, for "
    "a 95% interval.",
)
