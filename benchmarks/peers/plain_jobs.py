"""Each job of features.py as a notebook would do it, importing only what it needs.

Usage, in the folder that features.py prepares: python -m peers.plain_jobs JOB
"""

import sys
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

TARGET = "target"


class Inputs:
    """Read when first used. A notebook has them in memory already, and a script does not."""

    def __getattr__(self, name: str) -> pd.DataFrame:
        """Return the table in the file of that name."""
        setattr(self, name, frame := pd.read_csv(f"{name}.csv"))
        return frame

    @cached_property
    def X(self) -> pd.DataFrame:
        return self.data.drop(columns=TARGET)

    @cached_property
    def split(self) -> list[Any]:
        from sklearn.model_selection import train_test_split

        y = self.data[TARGET]
        return train_test_split(self.X, y, test_size=0.2, random_state=42, stratify=y)

    @cached_property
    def model(self) -> Any:
        import joblib

        return joblib.load("plain.joblib")


def _pipeline(X: pd.DataFrame, *steps: Any) -> Any:
    from support.real import plain_pipeline

    pipeline = plain_pipeline(X, steps[-1], scaled=True)
    pipeline.steps[1:1] = [(f"step{at}", step) for at, step in enumerate(steps[:-1])]
    return pipeline


def _logistic() -> Any:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(max_iter=1000)


def _scores(y: Any, chances: Any) -> object:
    from sklearn import metrics

    report = metrics.classification_report(y, chances > 0.5, zero_division=0)
    return report, metrics.roc_auc_score(y, chances), metrics.log_loss(y, chances)


def _validated(model: Any, X: pd.DataFrame, y: Any) -> Any:
    from sklearn.model_selection import cross_val_predict

    chances = cross_val_predict(model, X, y, method="predict_proba")[:, 1]
    _scores(y, chances)
    return chances


def _trained(model: Any, given: Inputs) -> Any:
    X, _, y, _ = given.split
    return _validated(model, X, y), model.fit(X, y)


def store(given: Inputs) -> None:
    """Keep the model and the held-out predictions that later jobs start from."""
    import joblib

    chances, model = train(given)
    joblib.dump(model, "plain.joblib")
    pd.DataFrame({"y": given.split[2], "chance": chances}).to_csv("held.csv", index_label="row")


def describe(given: Inputs) -> object:
    data = given.data
    counts = [data[name].value_counts() for name in data]
    pairs = [data.corr(method, numeric_only=True) for method in ("pearson", "spearman")]
    return data.describe(), data.isna().sum(), data.duplicated().sum(), counts, pairs


def save(given: Inputs) -> None:
    data = given.data.merge(given.lookup, how="left", on=TARGET)
    data.assign(twice=data[TARGET] * 2).to_csv("out.csv", index=False)


def train(given: Inputs) -> Any:
    return _trained(_pipeline(given.X, _logistic()), given)


def calibrate(given: Inputs) -> object:
    from sklearn.calibration import CalibratedClassifierCV

    return _trained(CalibratedClassifierCV(_pipeline(given.X, _logistic()), ensemble=False), given)


def select_by(given: Inputs) -> object:
    from sklearn.feature_selection import SequentialFeatureSelector
    from sklearn.naive_bayes import GaussianNB

    search = SequentialFeatureSelector(GaussianNB(), n_features_to_select=2, cv=3)
    return _trained(_pipeline(given.X, search, GaussianNB()), given)


def self_train(given: Inputs) -> object:
    from sklearn.model_selection import StratifiedKFold, train_test_split
    from sklearn.semi_supervised import SelfTrainingClassifier

    X, y = given.partly.drop(columns=TARGET), given.partly[TARGET].fillna(-1).astype(int)
    model, unknown = _pipeline(X, SelfTrainingClassifier(_logistic())), y.index[y < 0]
    known, _ = train_test_split(y.index[y >= 0], test_size=0.2, random_state=42)
    for fitted, held in StratifiedKFold().split(known, y[known]):
        model.fit(X.loc[rows := known[fitted].union(unknown)], y[rows])
        _scores(y[known[held]], model.predict_proba(X.loc[known[held]])[:, 1])
    return model.fit(X.loc[rows := known.union(unknown)], y[rows])


def compare(given: Inputs) -> object:
    from sklearn.naive_bayes import GaussianNB
    from sklearn.tree import DecisionTreeClassifier

    X, _, y, _ = given.split
    for model in (GaussianNB(), DecisionTreeClassifier()):
        _validated(_pipeline(X, model), X, y)
    return train(given)


def show(given: Inputs) -> object:
    return _scores(given.held["y"], given.held["chance"])


def confusion(given: Inputs) -> object:
    from sklearn.metrics import confusion_matrix

    return confusion_matrix(given.held["y"], given.held["chance"] > 0.5)


def roc(given: Inputs) -> object:
    from sklearn.metrics import roc_curve

    return roc_curve(given.held["y"], given.held["chance"])


def calibration(given: Inputs) -> object:
    from sklearn.calibration import calibration_curve

    return calibration_curve(given.held["y"], given.held["chance"], n_bins=10)


def importance(given: Inputs) -> object:
    from sklearn.inspection import permutation_importance

    _, X, _, y = given.split
    return permutation_importance(given.model, X[:2000], y[:2000], scoring="roc_auc")


def dependence(given: Inputs) -> object:
    from sklearn.inspection import partial_dependence

    name = given.X.select_dtypes("number").nunique().idxmax()
    X = given.X[:500].astype({name: float})
    return partial_dependence(given.model, X, [name], grid_resolution=25)


def learning_curve(given: Inputs) -> object:
    from sklearn import model_selection

    X, _, y, _ = given.split
    return model_selection.learning_curve(given.model, X, y, scoring="roc_auc")


def validation_curve(given: Inputs) -> object:
    from sklearn import model_selection

    X, _, y, _ = given.split
    values = {"param_name": "model__C", "param_range": np.logspace(-3, 3, 7)}
    return model_selection.validation_curve(given.model, X, y, scoring="roc_auc", **values)


def test(given: Inputs) -> object:
    _, X, _, y = given.split
    return _scores(y, given.model.predict_proba(X)[:, 1])


def predict(given: Inputs) -> pd.DataFrame:
    chances = given.model.predict_proba(given.new)
    return given.new.assign(prediction=chances.argmax(axis=1), no=chances[:, 0], yes=chances[:, 1])


def _log_odds(given: Inputs, rows: pd.DataFrame) -> Any:
    import shap

    prepare, model = given.model
    return shap.LinearExplainer(model, prepare.transform(given.X[:100])).shap_values(
        prepare.transform(rows)
    )


def reasons(given: Inputs) -> pd.DataFrame:
    values, names = _log_odds(given, given.new), given.model[0].get_feature_names_out()
    rows = predict(given)
    for place, columns in enumerate(np.argsort(-abs(values))[:, :3].T):
        sizes = values[np.arange(len(rows)), columns]
        rows[f"reason_{place}"] = [
            f"{name} ({size:+.2f})" for name, size in zip(names[columns], sizes, strict=True)
        ]
    return rows


def explain(given: Inputs) -> object:
    return _log_odds(given, given.new[:1])


def score(given: Inputs) -> object:
    return _scores(given.new[TARGET], given.model.predict_proba(given.new)[:, 1])


def drift(given: Inputs) -> object:
    """A test of each column, and a classifier that tries to tell the two tables apart."""
    from scipy import stats
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.model_selection import cross_val_score

    both = pd.concat([given.X, given.new[given.X.columns]], ignore_index=True)
    is_new, numbers = both.index >= len(given.X), both.select_dtypes("number")
    tests = [
        stats.ks_2samp(column[is_new].dropna(), column[~is_new].dropna(), method="asymp")
        if name in numbers
        else stats.chi2_contingency(pd.crosstab(column, is_new))
        for name, column in both.items()
    ]
    some = both.sample(min(len(both), 10_000), random_state=0)
    some = some.astype({name: "category" for name in some if name not in numbers})
    model = HistGradientBoostingClassifier(max_iter=30)
    return tests, cross_val_score(model, some, is_new[some.index], cv=2, scoring="roc_auc")


def retrain(given: Inputs) -> None:
    import joblib
    from sklearn.base import clone

    joblib.dump(clone(given.model).fit(given.X, given.data[TARGET]), "out.joblib")


def export_model(given: Inputs) -> None:
    import joblib

    joblib.dump(given.model, "out.joblib")


def export_predictions(given: Inputs) -> None:
    given.held.join(given.data, on="row").to_csv("out.csv", index=False)


def _prepared(given: Inputs) -> Any:
    return _pipeline(given.X, "passthrough").fit_transform(given.X)


def clusters(given: Inputs) -> object:
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    labels = KMeans(4, n_init=10).fit_predict(X := _prepared(given))
    means = given.X.groupby(labels).mean(numeric_only=True)
    return means, silhouette_score(X, labels, sample_size=10_000)


def components(given: Inputs) -> object:
    from sklearn.decomposition import PCA

    return PCA().fit_transform(_prepared(given))


def anomalies(given: Inputs) -> object:
    from sklearn.ensemble import IsolationForest

    X = _prepared(given)
    forest = IsolationForest(n_estimators=200, max_samples=min(len(X), 4096)).fit(X)
    return given.X.iloc[forest.score_samples(X).argsort()[:100]]


def rules(given: Inputs) -> object:
    from mlxtend.frequent_patterns import association_rules, fpgrowth

    ticks = pd.crosstab(given.baskets["basket"], given.baskets["item"]) > 0
    return association_rules(fpgrowth(ticks, 0.01, use_colnames=True), min_threshold=0.3)


def recommend(given: Inputs) -> object:
    """Hide one item of each user, fit a truncated SVD, score its top ten, and fit it again."""
    from scipy import sparse
    from sklearn.decomposition import TruncatedSVD

    users, items = (given.likes[name].factorize()[0] for name in ("user", "item"))
    hidden = ~pd.Series(users).duplicated().to_numpy()
    shown = sparse.csr_array((~hidden * 1.0, (users, items)))
    svd = TruncatedSVD(16)
    scores = svd.fit_transform(shown) @ svd.components_ - 1e9 * shown
    hits = np.argpartition(-scores, 10)[users[hidden], :10] == items[hidden, None]
    return hits.any(axis=1).mean(), svd.fit(sparse.csr_array((np.ones(len(users)), (users, items))))


def forecast(given: Inputs) -> object:
    """Holt-Winters, scored from five earlier origins and then fitted to all the days."""
    from statsmodels.tsa.holtwinters import ExponentialSmoothing

    y = given.days["births"].to_numpy(dtype=float)
    return [
        ExponentialSmoothing(y[:end], seasonal="add", seasonal_periods=7).fit().forecast(14)
        for end in range(len(y) - 70, len(y) + 1, 14)
    ]


if __name__ == "__main__":
    found = globals()[sys.argv[1]](Inputs())
    if sys.argv[1] in ("predict", "reasons"):
        found.to_csv("out.csv", index=False)
