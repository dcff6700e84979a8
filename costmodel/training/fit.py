"""Fits the model of one side: a weighted sum of terms, and networks that correct it."""

import statistics
import warnings
from dataclasses import dataclass
from typing import Any

import numpy
from scipy.optimize import nnls
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

NETWORKS = 6
HIDDEN_LAYERS = (32, 16)
WEIGHT_DECAY = 0.1
EPOCHS = 60
# Shares of the sum say more about a nest that the fit has not seen than raw features do.
FEATURE_WEIGHT = 1 / 3
SHARE_WEIGHT = 3
# In the logarithm. Larger errors are mostly faults of the features, and would mislead the fit.
LARGEST_ERROR = 0.8
LEAST_START_SECONDS = 1e-7
DIGITS = 4


@dataclass(frozen=True)
class Sample:
    terms: dict[str, float]
    inputs: dict[str, float]
    seconds: float


def _rounded(values: Any) -> Any:
    return numpy.round(values, DIGITS).tolist()


def _median_error(predicted: Any, samples: list[Sample]) -> float:
    errors = [
        abs(each / sample.seconds - 1) for each, sample in zip(predicted, samples, strict=True)
    ]
    return float(statistics.median(errors))


class Predictor:
    def __init__(self, samples: list[Sample]) -> None:
        self.terms = sorted({name for sample in samples for name in sample.terms})
        self.features = sorted(samples[0].inputs)
        seconds = numpy.array([sample.seconds for sample in samples])
        self.costs = self._fit_costs(self._terms_of(samples), seconds)
        shares = [f"sum_{name}" for name, cost in zip(self.terms, self.costs, strict=True) if cost]
        self.inputs = [*self.features, "sum", *shares]
        inputs = self._inputs_of(samples)
        self.low, self.high = inputs.min(axis=0), inputs.max(axis=0)
        self.mean, self.scale = inputs.mean(axis=0), numpy.maximum(inputs.std(axis=0), 0.25)
        self.scale[: len(self.features)] /= FEATURE_WEIGHT
        self.scale[-len(shares) :] = 1 / SHARE_WEIGHT
        errors = numpy.log(seconds / self.sums(samples)).clip(-LARGEST_ERROR, LARGEST_ERROR)
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            self.networks = [
                MLPRegressor(
                    HIDDEN_LAYERS,
                    alpha=WEIGHT_DECAY,
                    max_iter=EPOCHS,
                    n_iter_no_change=EPOCHS,
                    random_state=seed,
                ).fit(self._scaled(samples), errors)
                for seed in range(NETWORKS)
            ]

    def _terms_of(self, samples: list[Sample]) -> Any:
        return numpy.array([[each.terms.get(name, 0) for name in self.terms] for each in samples])

    def _inputs_of(self, samples: list[Sample]) -> Any:
        features = [[each.inputs[name] for name in self.features] for each in samples]
        parts = (self._terms_of(samples) * self.costs)[:, self.costs > 0]
        sums = parts.sum(axis=1, keepdims=True)
        return numpy.hstack([features, numpy.log(sums), parts / sums])

    def _scaled(self, samples: list[Sample]) -> Any:
        return (numpy.clip(self._inputs_of(samples), self.low, self.high) - self.mean) / self.scale

    def _fit_costs(self, terms: Any, seconds: Any) -> Any:
        """Reweighted least squares, which tends to the least error in the logarithm."""
        weights = 1 / seconds
        start = self.terms.index("start")
        for _ in range(12):
            rows = terms * weights[:, None]
            lengths = numpy.maximum(numpy.linalg.norm(rows, axis=0), 1e-30)
            costs = (
                nnls(rows / lengths, seconds * weights, maxiter=100 * len(self.terms))[0] / lengths
            )
            costs[start] = max(costs[start], LEAST_START_SECONDS)
            predicted = terms @ costs
            outlying = numpy.maximum(numpy.abs(numpy.log(predicted / seconds)), 0.2)
            weights = numpy.sqrt(weights / numpy.sqrt(predicted * seconds * outlying))
        return costs

    def sums(self, samples: list[Sample]) -> Any:
        return self._terms_of(samples) @ self.costs

    def predict(self, samples: list[Sample]) -> Any:
        corrections = [network.predict(self._scaled(samples)) for network in self.networks]
        return self.sums(samples) * numpy.exp(numpy.mean(corrections, axis=0))

    def errors(self, samples: list[Sample]) -> dict[str, float]:
        return {
            "median_error": _median_error(self.predict(samples), samples),
            "analytical_median_error": _median_error(self.sums(samples), samples),
        }

    def as_json(self) -> dict[str, Any]:
        ranges = _rounded(numpy.array([self.mean, self.scale, self.low, self.high]).T)
        return {
            "costs": {
                name: float(f"{cost:.{DIGITS}e}")
                for name, cost in zip(self.terms, self.costs, strict=True)
                if cost > 0
            },
            "inputs": [
                {"name": name, "mean": mean, "scale": scale, "low": low, "high": high}
                for name, (mean, scale, low, high) in zip(self.inputs, ranges, strict=True)
            ],
            "networks": [
                [
                    {"weights": _rounded(weights.T), "biases": _rounded(biases)}
                    for weights, biases in zip(network.coefs_, network.intercepts_, strict=True)
                ]
                for network in self.networks
            ],
        }
