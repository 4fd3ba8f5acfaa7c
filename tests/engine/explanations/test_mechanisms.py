"""The views of how each model works agree with plain scikit-learn and statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression, SGDClassifier
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.model_selection import cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import foldwise
from foldwise.engine.estimators.dropout import DropoutMLPClassifier
from foldwise.engine.explanations.coefficients import coefficients
from foldwise.engine.explanations.dependence import fitted_curve
from foldwise.engine.explanations.mechanisms.flexibility import bias_variance, loss_curve
from foldwise.engine.explanations.mechanisms.knob import knob_scores
from foldwise.engine.explanations.mechanisms.margin import margin
from foldwise.engine.explanations.mechanisms.one_row import bayes_product, neighbours
from foldwise.engine.explanations.mechanisms.regression import anova, sigmoid, surface
from foldwise.engine.explanations.mechanisms.rival_splits import rival_splits
from foldwise.engine.explanations.mechanisms.words import words
from foldwise.errors import InputError

PETALS = ["petal_length", "petal_width"]
TENNIS = pd.DataFrame(
    {
        "outlook": [{"s": "sunny", "o": "overcast", "r": "rain"}[c] for c in "ssorrrossrsoor"],
        "temperature": [{"h": "hot", "m": "mild", "c": "cool"}[c] for c in "hhhmcccmcmmmhm"],
        "humidity": [{"h": "high", "n": "normal"}[c] for c in "hhhhnnnhnnnhnh"],
        "wind": [{"w": "weak", "s": "strong"}[c] for c in "wswwwsswwwssws"],
        "y": [{"n": "no", "y": "yes"}[c] for c in "nnyyynynyyyyyn"],
    }
)


def training(run):
    return run.problem.X.iloc[run.problem.train], run.problem.labelled(run.problem.train)


@pytest.fixture
def two_classes():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.normal(50, 10, 90), "b": random.normal(0, 1, 90)})
    side = (frame.a - 50) / 10 + frame.b + random.normal(0, 0.6, 90)
    return frame.assign(y=np.where(side > 0, "up", "down"))


@pytest.mark.parametrize("positive", ["up", "down"])
def test_a_linear_margin_is_that_of_a_plain_svc(explained, two_classes, positive):
    run = explained(two_classes, model="svm", params={"kernel": "linear"}, positive=positive)
    found, (X, y) = run.explain(margin, across="b", up="a"), training(run)
    plain = make_pipeline(StandardScaler(), SVC(kernel="linear")).fit(X, y)
    machine, sign = found.machine, 1 if positive == "up" else -1
    assert machine.vectors == dict(zip(plain.classes_, plain[-1].n_support_, strict=True))
    assert machine.width == pytest.approx(2 / np.linalg.norm(plain[-1].coef_))
    by_hand = machine.intercept + X @ pd.Series(machine.weights)
    np.testing.assert_allclose(by_hand, sign * plain.decision_function(X))
    assert sum(found.supports) == len(plain[-1].support_)
    for paths, level in ((found.boundary, 0), (found.margins, 1)):
        on_line = pd.DataFrame(np.vstack(paths), columns=["b", "a"])[["a", "b"]]
        np.testing.assert_allclose(abs(plain.decision_function(on_line)), level, atol=1e-6)


def test_a_curved_margin_is_between_the_two_most_confused_classes(explained):
    run = explained("iris", "species", model="svm", params={"gamma": 0.5})
    found, (X, y) = run.explain(margin, across=PETALS[0], up=PETALS[1]), training(run)
    assert found.pair == (1, 2)
    scaled, two = StandardScaler().fit_transform(X), y != "setosa"
    plain = SVC(gamma=0.5).fit(scaled[two], y[two])
    vectors, [dual] = plain.support_vectors_, plain.dual_coef_
    kernel = np.exp(-0.5 * ((vectors[:, None] - vectors) ** 2).sum(axis=2))
    assert found.machine.width == pytest.approx(2 / np.sqrt(dual @ kernel @ dual), rel=1e-3)
    flat = make_pipeline(StandardScaler(), SVC(gamma=0.5, decision_function_shape="ovo"))
    on_line = pd.DataFrame(np.vstack(found.boundary), columns=PETALS)
    assert abs(flat.fit(X[PETALS], y).decision_function(on_line)[:, 2]).max() < 0.02


def test_the_sigmoid_is_the_logistic_curve(explained, two_classes):
    run = explained(two_classes[["a", "y"]], positive="up")
    found = run.explain(sigmoid, feature="a")
    plain = make_pipeline(StandardScaler(), LogisticRegression()).fit(*training(run))
    expected = plain.predict_proba(pd.DataFrame({"a": found.x}))[:, 1]
    np.testing.assert_allclose(found.predicted, expected, atol=1e-6)
    assert sum(run.explain(sigmoid).points.y) == sum(training(run)[1] == "up")


def test_the_anova_table_and_the_surface_are_least_squares(explained):
    run = explained("diabetes", "progression", features="bmi,bp")
    X, y = training(run)
    plain, found = smf.ols("y ~ bmi + bp", X.assign(y=y)).fit(), run.explain(anova)
    assert (found.explained, found.residual, found.terms, found.freedom, found.f) == pytest.approx(
        (plain.ess, plain.ssr, 2, len(y) - 3, plain.fvalue)
    )
    mapped = run.explain(surface, across="bmi", up="bp")
    for end in (0, -1):
        corner = pd.DataFrame({"bmi": [mapped.bands.across[end]], "bp": [mapped.bands.up[end]]})
        band = np.searchsorted(mapped.edges, plain.predict(corner)[0])
        assert mapped.bands.cells[end][end] == band


@pytest.mark.parametrize("model", ["id3", "c45"])
def test_rival_splits_of_play_tennis_have_the_published_gains(explained, model):
    run = explained(TENNIS, model=model, test_size=0)

    def gains(path):
        splits = run.explain(rival_splits, path=path).splits
        assert splits[0].chosen
        return {one.rules[0].feature: round(one.gain, 3) for one in splits}

    assert gains("") == {"outlook": 0.247, "humidity": 0.152, "wind": 0.048, "temperature": 0.029}
    assert gains("2") == {"humidity": 0.971, "temperature": 0.571, "wind": 0.02}


def test_a_binary_tree_s_rivals_are_stumps_on_the_rows_of_the_node(explained):
    run = explained("iris", "species", model="tree")
    X, y = training(run)
    X, y = X[y != "setosa"], y[y != "setosa"]
    splits = run.explain(rival_splits, path="1").splits
    assert len(splits) == 4
    assert splits[0].chosen
    for one in splits:
        stump = DecisionTreeClassifier(max_depth=1).fit(X[[one.rules[0].feature]], y).tree_
        after = stump.impurity[1:] @ stump.n_node_samples[1:] / len(y)
        assert one.gain == pytest.approx(stump.impurity[0] - after)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_neighbours_vote_without_the_row_itself(explained, two_classes, weights):
    run = explained(two_classes, model="knn", params={"weights": weights, "n_neighbors": 25})
    (X, y), rows = training(run), run.problem.train
    scaled, found = StandardScaler().fit_transform(X), run.explain(neighbours, row=int(rows[0]) + 1)
    plain = KNeighborsClassifier(25, weights=weights).fit(scaled[1:], y[1:])
    [distances], [nearest] = plain.kneighbors(scaled[:1])
    assert [one.row for one in found.nearest] == list(rows[1:][nearest] + 1)
    assert [one.distance for one in found.nearest] == pytest.approx(distances)
    assert found.vote.get("up", 0) == pytest.approx(plain.predict_proba(scaled[:1])[0, 1])
    with pytest.raises(InputError, match="is in the test set"):
        run.explain(neighbours, row=int(run.problem.test[0]) + 1)


def test_self_trained_neighbours_include_the_guessed_rows(explained, two_classes):
    hidden = two_classes.index >= 45
    frame = two_classes.assign(y=two_classes.y.mask(hidden))
    run = explained(frame, model="knn", self_train=True, scale="none", test_size=0, shuffle=True)
    X, codes = frame[["a", "b"]].to_numpy(), np.where(hidden, -1, frame.y == "up")
    labels = SelfTrainingClassifier(KNeighborsClassifier()).fit(X, codes).transduction_
    known = np.flatnonzero(labels >= 0)[1:]
    nearest = known[np.argsort(np.linalg.norm(X[known] - X[0], axis=1))[:5]]
    found = run.explain(neighbours, row=1).nearest
    assert hidden[nearest].any()
    assert [(one.row, one.target, one.guessed) for one in found] == [
        (at + 1, ["down", "up"][labels[at]], hidden[at]) for at in nearest
    ]


def test_a_self_trained_tree_s_chosen_split_has_its_own_gain(explained, two_classes):
    frame = two_classes.assign(y=two_classes.y.mask(two_classes.index % 2 == 0))
    run = explained(frame, model="tree", params={"max_depth": 2}, self_train=True)
    own, best = run.pipeline[-1].tree_, run.explain(rival_splits).splits[0]
    children, rows = [1, own.children_right[0]], own.n_node_samples
    assert rows[0] > len(run.problem.train)
    after = own.impurity[children] @ rows[children] / rows[0]
    assert best.gain == pytest.approx(own.impurity[0] - after)


@pytest.mark.parametrize("model", ["lda", "sgd"])
def test_a_linear_classifier_s_equation_gives_its_probabilities(explained, two_classes, model):
    run = explained(two_classes, model=model, positive="down")
    found = run.document()
    odds = found["intercept"] + sum(
        term["value"] * two_classes[term["feature"]] for term in found["coefficients"]
    )
    expected = run.pipeline.predict_proba(two_classes)[:, 0]
    np.testing.assert_allclose(1 / (1 + np.exp(-odds)), expected)
    assert all(term["p_value"] is None for term in found["coefficients"])


def test_lda_measures_each_class_against_the_first(explained):
    run = explained("iris", "species", model="lda", features=PETALS)
    found, plain = run.explain(coefficients), LinearDiscriminantAnalysis().fit(*training(run))
    assert found.against == "setosa"
    values = [[term.value for term in each.coefficients] for each in found.equations]
    np.testing.assert_allclose(values, plain.coef_[1:] - plain.coef_[0])


def test_sgd_has_the_log_odds_of_each_class_against_the_rest(explained):
    run = explained("iris", "species", model="sgd", features=PETALS)
    found, (X, _) = run.explain(coefficients), training(run)
    assert found.link == "logit"
    sums = [e.intercept + X @ [term.value for term in e.coefficients] for e in found.equations]
    np.testing.assert_allclose(np.transpose(sums), run.pipeline.decision_function(X))


def test_a_view_s_choice_may_be_a_number(two_classes):
    run = foldwise.train(two_classes, target="y", model="knn", test_size=0, folds=2, jobs=1)
    assert "Row 7 and its" in run.view("neighbours", row=7)


def test_classes_that_are_numbers_are_told_from_their_counts(two_classes):
    frame = two_classes.assign(y=(two_classes.y == "up").astype(int))
    assert " in class 0, " in foldwise.train(frame, target="y", model="svm", jobs=1).view("margin")


def test_fewer_terms_straighten_the_curve_of_mars(explained):
    run, small = (explained("wave", model="mars", params={"max_terms": n}) for n in (21, 3))
    curve = run.explain(fitted_curve, feature="x", knob="max_terms=3")
    expected = small.pipeline.predict(pd.DataFrame({"x": curve.x}))
    np.testing.assert_allclose(curve.predicted, expected)


def test_naive_bayes_multiplies_out_to_the_counts_of_play_tennis(explained):
    run = explained(TENNIS, model="naive-bayes", params={"alpha": 1e-9}, test_size=0)
    found = run.explain(bayes_product, row=1)  # sunny, hot, high, weak
    no, yes = 5 / 14 * 3 / 5 * 2 / 5 * 4 / 5 * 2 / 5, 9 / 14 * 2 / 9 * 2 / 9 * 3 / 9 * 6 / 9
    assert np.exp(found.logs) == pytest.approx([no, yes])


def test_naive_bayes_densities_are_in_the_columns_own_units(explained, two_classes):
    run = explained(two_classes, model="naive-bayes")
    (X, y), row = training(run), int(run.problem.train[0]) + 1
    [expected] = GaussianNB().fit(X, y).predict_joint_log_proba(X[:1])
    assert run.explain(bayes_product, row=row).logs == pytest.approx(expected, rel=1e-5)


def test_the_most_telling_words_are_the_planted_ones(explained):
    random = np.random.default_rng(0)
    liked, filler = random.random(120) < 0.5, [f"word{n}" for n in range(30)]
    texts = [" ".join([*random.choice(filler, 8), "Superb" if up else "awful"]) for up in liked]
    run = explained(pd.DataFrame({"text": texts, "y": np.where(liked, "yes", "no")}))
    assert run.result.text_features == ("text",)
    found = run.explain(words, feature="text", label="yes").words
    assert (found[0].word, found[-1].word) == ("superb", "awful")
    X, y = training(run)
    plain = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(X.text, y)
    own = X.text[y == "yes"]
    fall = plain.predict_proba(own) - plain.predict_proba(own.str.replace("Superb", ""))
    assert found[0].effect == pytest.approx(fall[:, 1].mean(), abs=0.06)


def last_fold(run):
    fold, problem = run.problem.folds[-1], run.problem
    return [(problem.X.iloc[rows], problem.labelled(rows)) for rows in (fold.train, fold.valid)]


@pytest.mark.sweep
def test_a_booster_s_loss_curve_is_its_staged_loss(explained):
    params = {"early_stopping": True, "learning_rate": 0.5, "n_iter_no_change": 3}
    run = explained("diabetes", "progression", model="gradient-boosting", params=params)
    found, (fitted, (X, y)) = run.explain(loss_curve), last_fold(run)
    seed = run.problem.spec.seed
    plain = HistGradientBoostingRegressor(random_state=seed, **params).fit(*fitted)
    staged = [mean_squared_error(y, each.clip(0)) for each in plain.staged_predict(X)]
    assert found.stopped == plain.n_iter_ == found.points[-1].at
    assert [p.held_out for p in found.points] == pytest.approx(
        [staged[p.at - 1] for p in found.points]
    )


@pytest.mark.sweep
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_network_s_loss_curve_ends_at_the_whole_fit(explained, two_classes):
    run = explained(two_classes, model="mlp", params={"max_iter": 9})
    found, (fitted, (X, y)) = run.explain(loss_curve), last_fold(run)
    network = MLPClassifier(max_iter=9, random_state=run.problem.spec.seed)
    plain = make_pipeline(StandardScaler(), network).fit(*fitted)
    assert found.stopped is None
    assert found.points[-1].held_out == pytest.approx(log_loss(y, plain.predict_proba(X)))


@pytest.mark.sweep
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("kind", ["xgboost", "dropout", "log_loss", "perceptron"])
def test_each_point_of_a_loss_curve_is_a_fit_with_that_limit(explained, two_classes, kind):
    model, limit, params = "sgd", "max_iter", {"loss": kind}
    plain = SGDClassifier(kind, learning_rate="adaptive", eta0=0.01, random_state=42)
    if kind == "xgboost":
        model, limit, params = kind, "n_estimators", {}
        plain = pytest.importorskip("xgboost").XGBClassifier(random_state=42)
    elif kind == "dropout":
        model, params = "mlp", {"dropout": 0.3}
        plain = DropoutMLPClassifier(dropout=0.3, random_state=42)
    run = explained(two_classes, model=model, params=params | {limit: 6}, scale="standard")
    found, (fitted, (X, y)) = run.explain(loss_curve), last_fold(run)
    assert found.points[-1].at == 6
    for point in found.points:
        plain.set_params(**{limit: point.at})
        fit = make_pipeline(StandardScaler(), plain).fit(fitted[0], fitted[1] == "up")
        if kind == "perceptron":
            assert point.held_out == pytest.approx(fit.score(X, y == "up"))
        else:
            assert point.held_out == pytest.approx(log_loss(y, fit.predict_proba(X)), rel=1e-5)


@pytest.mark.sweep
def test_bias_and_variance_match_a_plain_bootstrap(explained):
    run = explained("wave", test_size=0)
    points, problem, parts = run.explain(bias_variance, parameter="poly").points, run.problem, []
    for fold in problem.folds:
        random = np.random.default_rng(problem.spec.seed)
        draws = random.choice(np.sort(fold.train), (10, len(fold.train)))
        fits = [LinearRegression().fit(problem.X.iloc[rows], problem.y[rows]) for rows in draws]
        lines = np.array([fit.predict(problem.X.iloc[fold.valid]) for fit in fits])
        parts.append((((lines - problem.y[fold.valid]) ** 2).mean(), lines.var(0, ddof=1).mean()))
    line, cubic = points[0], points[2]
    assert (line.bias + line.variance, line.variance) == pytest.approx(np.mean(parts, axis=0))
    assert cubic.bias < line.bias
    assert cubic.variance < points[-1].variance


def test_a_turned_knob_gives_the_curve_and_scores_of_that_model(explained):
    run = explained("wave", model="knn")
    plain, problem = KNeighborsRegressor(9), run.problem
    curve = run.explain(fitted_curve, feature="x", knob="n_neighbors=9")
    expected = plain.fit(*training(run)).predict(pd.DataFrame({"x": curve.x}))
    np.testing.assert_allclose(curve.predicted, expected)
    folds = [(fold.train, fold.valid) for fold in problem.folds]
    scoring = "neg_root_mean_squared_error"
    scores = cross_validate(plain, problem.X, problem.y, cv=folds, scoring=scoring)
    found = run.explain(knob_scores, knob="n_neighbors=9").scores
    assert found.held_out == pytest.approx(-scores["test_score"].mean(), rel=0.02)
