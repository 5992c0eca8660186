"""What lrcore should say, worked out without it: by statsmodels, scikit-learn and pandas."""

import numpy as np
import pandas as pd
from scipy import special, stats
from sklearn import metrics
from statsmodels.discrete.discrete_model import MNLogit
from statsmodels.stats.proportion import proportion_confint

Z_95 = stats.norm.ppf(0.975)
MAIN_EFFECTS = ["age", "spend", "plan=plus", "plan=pro", "region=south"]  # of `customers`
AGE_BY_PLAN = ["age × plan=plus", "age × plan=pro"]


def column(rows, term):
    """A column of the design matrix from its label, such as `age × plan=pro`."""
    values = np.ones(len(rows))
    for part in term.split(" × "):
        name, _, level = part.partition("=")
        values = values * (rows[name] == level if level else rows[name]).to_numpy(float)
    return values


class Oracle:
    """The maximum-likelihood fit of `y` on these terms and an intercept."""

    def __init__(self, frame, terms=MAIN_EFFECTS, reference=None):
        self.frame, self.terms, self.classes = frame, terms, sorted(set(frame.y))
        is_binary = len(self.classes) == 2
        self.reference = reference or (self.classes[0] if is_binary else frame.y.mode()[0])
        self.others = [label for label in self.classes if label != self.reference]
        codes = pd.Index([self.reference, *self.others]).get_indexer(frame.y)
        self.result = MNLogit(codes, self.design(frame)).fit(disp=0)

    def design(self, rows):
        return np.column_stack([np.ones(len(rows)), *(column(rows, term) for term in self.terms)])

    def rows(self, **values):
        """Rows with these values, and each other column at its median or most frequent level."""
        typical = {
            name: quantile(own, 0.5) if own.dtype.kind in "if" else own.mode()[0]
            for name, own in self.frame.items()
        }
        length = max((np.size(own) for own in values.values()), default=1)
        return pd.DataFrame(typical | values, range(length))

    def probabilities(self, rows):
        shares = self.result.predict(self.design(rows))
        return pd.DataFrame(shares, rows.index, [self.reference, *self.others])[self.classes]

    def log_odds(self, rows, label):
        shares = self.probabilities(rows)
        return np.log(shares[label] / shares[self.reference]).to_numpy()

    @property
    def coefficients(self):
        estimates, errors = self.result.params.T.ravel(), self.result.bse.T.ravel()
        table = {
            "estimate": estimates,
            "std_error": errors,
            "ci_low": estimates - Z_95 * errors,
            "ci_high": estimates + Z_95 * errors,
            "p_value": self.result.pvalues.T.ravel(),
        }
        labels = [self.others, ["(Intercept)", *self.terms]]
        return pd.DataFrame(table, pd.MultiIndex.from_product(labels, names=["class", "term"]))

    def odds_ratio(self, label, **values):
        """From the first of two rows to the second: the ratio, then its 95% limits."""
        change = np.diff(self.design(self.rows(**values)), axis=0)[0]
        contrast = np.kron(np.array(self.others) == label, change)
        error = np.sqrt(contrast @ self.result.cov_params() @ contrast)
        return np.exp(contrast @ self.result.params.T.ravel() + Z_95 * error * np.array([0, -1, 1]))

    def band(self, rows, label):
        """95% limits of a probability: the delta method on its logit, by finite differences."""
        params, design = self.result.params, self.design(rows)
        place = [self.reference, *self.others].index(label)

        def logit(step):
            shares = self.result.model.predict(params + step.reshape(params.T.shape).T, design)
            return special.logit(shares[:, place])

        slopes = np.array([(logit(h) - logit(-h)) / 2e-8 for h in 1e-8 * np.eye(params.size)]).T
        errors = np.sqrt(np.sum(slopes @ self.result.cov_params() * slopes, axis=1))
        middle = logit(np.zeros(params.size))
        return special.expit([middle - Z_95 * errors, middle + Z_95 * errors])


def quantile(values, shares):
    return np.quantile(values, shares, method="inverted_cdf")


def held_out(frame, folds, terms=MAIN_EFFECTS):
    """Each row's probabilities from a fit to the other folds, and from their class shares."""
    fitted, guessed = [], []
    for _, rows in frame.groupby(folds):
        training = frame.drop(rows.index)
        fitted.append(Oracle(training, terms).probabilities(rows))
        guessed.append(pd.DataFrame(dict(training.y.value_counts(normalize=True)), rows.index))
    columns = sorted(set(frame.y))
    return [pd.concat(each).loc[frame.index, columns] for each in (fitted, guessed)]


def metrics_table(actual, shares, guesses, groups=None):
    """The four metrics with their 95% limits and baselines, as `evaluate` lays them out."""
    truth = pd.get_dummies(actual, dtype=float)[shares.columns]
    ranked = shares.columns[1:] if shares.shape[1] == 2 else shares.columns

    def per_row(shares):
        return {
            "log_loss": -np.log((shares * truth).sum(axis=1)),
            "accuracy": (shares.idxmax(axis=1) == actual) * 1.0,
            "brier": ((shares - truth)[ranked] ** 2).sum(axis=1),
        }

    def error(influence):
        sums = influence if groups is None else influence.groupby(groups).sum()
        return sums.sem() * len(sums) / len(influence)

    def wilson(value, error):
        size = value * (1 - value) / error**2
        return proportion_confint(value * size, size, method="wilson")

    area = np.mean([metrics.roc_auc_score(truth[label], shares[label]) for label in ranked])
    influence = sum(_delong(truth[label] == 1, shares[label]) for label in ranked) / len(ranked)
    table = {"auc": [area, *wilson(area, error(influence)), 0.5]}
    for name, values in per_row(shares).items():
        value, spread = values.mean(), error(values - values.mean())
        limits = (
            wilson(value, spread)
            if name == "accuracy"
            else stats.norm.interval(0.95, value, spread)
        )
        table[name] = [value, *limits, per_row(guesses)[name].mean()]
    table = pd.DataFrame(table, ["value", "ci_low", "ci_high", "baseline"]).T
    return table.loc[["log_loss", "auc", "accuracy", "brier"]]


def _delong(is_positive, scores):
    """Each row's influence on the AUC, from its midranks."""
    other_side_below = scores.rank() - scores.groupby(is_positive).rank()
    positives, negatives = is_positive.sum(), (~is_positive).sum()
    wins = (other_side_below / negatives).where(is_positive, 1 - other_side_below / positives)
    return (
        (wins - wins[is_positive].mean())
        * len(scores)
        / np.where(is_positive, positives, negatives)
    )
