"""Refits a linear model with statsmodels, to get standard errors and p-values."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, sparse, special
from statsmodels.discrete.discrete_model import Logit, MNLogit
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.regression.linear_model import WLS

from foldwise.engine.inspection.linear_form import LinearForm, class_names
from foldwise.engine.predictions import Array
from foldwise.engine.preprocessing.rank import rank_tolerance
from foldwise.engine.problem.problem import Problem
from foldwise.errors import InputError
from foldwise.quiet import ignoring_warnings

_DIVERGED = 200
"""A standardised log-odds standard error above this means that the classes are separated."""
_SEPARATED = (
    "No standard errors or p-values: the features separate the classes, so the coefficients could "
    "grow without end. Use fewer --features, or a penalty."
)


@dataclass(frozen=True, eq=False)
class DesignFit:
    table: Array
    """The standard error, interval and p-value of the intercept and each term, or NaN."""
    summary: dict[str, float]


@dataclass(frozen=True, kw_only=True, eq=False)
class Design:
    """The design matrix on the training rows, standardised for numerical precision."""

    problem: Problem
    form: LinearForm
    matrix: Array
    """The terms at `basis`, which span all the others."""
    basis: Array
    aliased: Array
    """For each term: whether it is constant or an exact sum of others."""
    centre: Array
    spread: Array
    constant: bool

    @staticmethod
    def of(problem: Problem, form: LinearForm) -> Design:
        matrix = form.matrix(problem.X.iloc[problem.fitted])
        matrix = np.array(matrix.toarray() if sparse.issparse(matrix) else matrix, dtype=float)
        constant = form.has_constant
        centre = matrix.mean(axis=0) * constant
        spread = matrix.std(axis=0)
        spread[(np.ptp(matrix, axis=0) == 0) | (spread == 0)] = np.inf  # squares may underflow
        matrix = (matrix - centre) / spread

        triangle, order = linalg.qr(np.linalg.qr(matrix, mode="r"), mode="r", pivoting=True)
        rank = np.count_nonzero(
            abs(np.diag(triangle)) > rank_tolerance(problem) * np.sqrt(len(matrix))
        )
        if not rank:
            raise InputError("No standard errors or p-values: no feature varies.")
        repeats = linalg.solve_triangular(triangle[:rank, :rank], triangle[:rank, rank:])
        aliased = np.ones(len(order), dtype=bool)
        aliased[order[:rank]] = (abs(repeats) > 1e-6).any(axis=1)
        basis = np.sort(order[:rank])
        return Design(
            problem=problem,
            form=form,
            matrix=matrix[:, basis],
            basis=basis,
            aliased=aliased,
            centre=centre[basis],
            spread=spread[basis],
            constant=constant,
        )

    def vif(self) -> Array:
        """Return each term's variance inflation factor, which is infinite if it is aliased."""
        vif = np.zeros(len(self.aliased))
        correlations = np.atleast_2d(np.corrcoef(self.matrix, rowvar=False))
        vif[self.basis] = np.diag(np.linalg.pinv(correlations, hermitian=True))
        return np.where(self.aliased, np.inf, vif)

    def fits(self) -> list[DesignFit]:
        """Return a fit for each of the form's labels."""
        solve = {
            "identity": self._least_squares,
            "logit": self._logits,
            "softmax": self._multinomial,
            "ordinal": self._ordinal,
        }[self.form.link]
        try:
            with ignoring_warnings():
                return solve()
        except np.linalg.LinAlgError:
            raise InputError(_SEPARATED) from None

    @property
    def _exog(self) -> Array:
        ones = np.ones((len(self.matrix), int(self.constant)))
        return np.hstack([ones, self.matrix])

    @property
    def _y(self) -> Array:
        return np.asarray(self.problem.y[self.problem.fitted])

    def least_squares(self) -> Any:
        """Return statsmodels' results for a numeric target."""
        problem, y = self.problem, self._y
        if hasattr(self.form.model, "transformer_"):
            y = self.form.model.transformer_.transform(y[:, None]).ravel()
        weight = np.ones(len(y)) if problem.weight is None else problem.weight[problem.fitted]
        used = weight > 0
        return WLS(y[used], self._exog[used], weight[used], hasconst=self.constant).fit()

    def _least_squares(self) -> list[DesignFit]:
        found = self.least_squares()
        summary = {"R²": found.rsquared, "adjusted R²": found.rsquared_adj, "F": found.fvalue}
        table = self._table(found.params, found.cov_params(), found.df_resid)
        return [DesignFit(table, {name: float(value) for name, value in summary.items()})]

    def _logits(self) -> list[DesignFit]:
        fits = []
        for position in self._positions(self.form.labels):
            y = self._y[:, position] if self._y.ndim == 2 else self._y == position
            found = Logit(y.astype(float), self._exog).fit(disp=False, maxiter=25)
            fits.append(self._from_likelihood(found, y, found.params, found.cov_params()))
        return fits

    def _multinomial(self) -> list[DesignFit]:
        y = self._ranks(self.form.model.classes_)
        found = MNLogit(y, self._exog).fit(disp=False, maxiter=25)
        size, classes = found.params.shape
        blocks = np.reshape(found.cov_params(), (classes, size, classes, size))
        return [
            self._from_likelihood(found, y, found.params[:, k], blocks[k, :, k])
            for k in range(classes)
        ]

    def _ordinal(self) -> list[DesignFit]:
        y, terms = self._ranks(self.form.model.order_), len(self.basis)
        scores = self.form.matrix(self.problem.X.iloc[self.problem.fitted]) @ self.form.weights[0]
        slopes = np.linalg.lstsq(self._exog, scores)[0]
        cuts = self.form.model.thresholds_ - self.form.constants[0] - slopes[0]
        start = np.r_[slopes[1:], cuts[0], np.log(np.diff(cuts))]
        found = OrderedModel(y, self.matrix, distr="logit").fit(start, "bfgs", 20, disp=False)
        if found.normalized_cov_params is None:
            raise InputError(_SEPARATED)
        # The cuts stand in for an intercept, which therefore has no estimate.
        covariance = np.pad(found.cov_params()[:terms, :terms], (1, 0))
        return [self._from_likelihood(found, y, np.r_[np.nan, found.params[:terms]], covariance)]

    def _positions(self, labels: list[str]) -> list[int]:
        return [(self.problem.classes or ()).index(label) for label in labels]

    def _ranks(self, labels: Array) -> Array:
        """Return each training row's class as an index into `labels`."""
        ranks = np.zeros(len(self.problem.target.labels), dtype=int)
        ranks[self._positions(class_names(self.problem, labels))] = np.arange(len(labels))
        return np.asarray(ranks[self._y])

    def _from_likelihood(self, found: Any, y: Array, params: Array, covariance: Array) -> DesignFit:
        """Return a maximum likelihood fit, with NaN for terms that separate the classes."""
        table = self._table(params, covariance, np.inf)
        converged = np.sqrt(np.diag(covariance)) < _DIVERGED
        table[1 + self.basis[~converged[int(self.constant) :]]] = np.nan
        if not converged.all():
            table[0] = np.nan
        if not found.llf < -1e-3 or not converged[int(self.constant) :].any():
            raise InputError(_SEPARATED)
        counts = np.bincount(y)
        by_shares = special.xlogy(counts, counts / len(y)).sum()
        return DesignFit(table, {"McFadden's R²": float(1 - found.llf / by_shares)})

    def _table(self, params: Array, covariance: Array, freedom: float) -> Array:
        """Return standard errors, intervals and p-values in the columns' original units."""
        scale = self.form.scales[self.basis]
        unit = 1 / (self.spread * scale)
        mean = self.form.offsets[self.basis] + self.centre * scale
        to_own = np.vstack([-mean * unit, np.diag(unit)])
        if self.constant:
            to_own = np.column_stack([np.eye(len(to_own))[0], to_own])
        value = np.r_[to_own[0] @ params, unit * params[int(self.constant) :]]
        error = np.sqrt(((to_own @ covariance) * to_own).sum(axis=1))
        reach = special.stdtrit(freedom, 0.975) * error
        p = 2 * special.stdtr(freedom, -abs(value / error))
        table = np.full((1 + len(self.aliased), 4), np.nan)
        table[np.r_[0, 1 + self.basis]] = np.column_stack([error, value - reach, value + reach, p])
        table[np.r_[self.aliased.any(), self.aliased]] = np.nan
        return table
