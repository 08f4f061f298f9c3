"""Define what a model supplies, so that storage, commands, plots and `analysis.R` need not know which."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from bdt._data import Floats, Prior, Sample
from bdt._errors import BdtError, suggestion
from bdt.discriminant._fit import Fit
from bdt.discriminant._prediction import Prediction
from bdt.discriminant._training import DEFAULT_NU
from bdt.formula import Training
from bdt.r import RRandom, as_character


@dataclass(frozen=True)
class InR:
    """This is R code for the same fit, which `analysis.R` runs.

    It may use `formula`, `data`, `prior`, `classes`, `rows`, the matrix `x`, the data frame `variables`, and
    the list `options`.
    """

    package: str  # the one to load; MASS, which comes with R, if the code needs none
    fit: str
    posterior: str  # given `fit`, for the rows whose numbers are in `rows`
    parts: Mapping[str, tuple[str, Callable[[Any], Any]]]  # R's expression beside ours
    leave_one_out: str | None = None
    leverage: str | None = None  # where this nears 1, R's leave-one-out fails


@dataclass(frozen=True)
class Covariances:
    """This gets a model's covariances from class moments, so that many resamples can be fitted at once.

    `of` takes counts of shape (..., K), scatters of shape (..., K, p, p), and the model's options.
    """

    of: Callable[..., Floats]
    are_pooled: bool = False  # it takes only the sum of the scatters, of shape (..., 1, p, p)
    # Each is the whole scatter matrix over its degrees of freedom. The data may then be whitened first, and
    # leaving out one row has a closed form. A shrunken or a diagonal covariance is not plain.
    are_plain: bool = False


@dataclass(frozen=True)
class Model:
    """This is one entry in the table of models."""

    name: str
    fit_type: type[Fit]
    fitter: Callable[..., Fit]  # takes a sample, a prior and the options, and checks them
    in_r: InR
    options: Mapping[str, float] = field(default_factory=dict)  # as --method and `train` fit it unasked
    grid: Mapping[str, Sequence[float]] = field(default_factory=dict)  # what `train` tries unasked
    # Among options that do equally well, `train` takes those for which this is least.
    complexity: Callable[[Mapping[str, float]], tuple[float, ...]] = lambda options: tuple(options.values())
    leave_one_out: Callable[[Sample, Prior], Prediction] | None = None  # if there is a closed form
    covariances: Covariances | None = None
    read: Callable[[Training], Sample] = Training.sample  # turns what the user gave into labelled rows
    takes_gaps: bool = False  # it classifies a row with gaps, and `read` codes rows in a way of its own
    draws: bool = False  # its fitter takes `rng`
    is_tried_unasked: bool = False  # by `analyze`

    @property
    def title(self) -> str:
        """This is its name as --method takes it.

        A model that is tried unasked leaves out options that are 0.
        """
        given = [f"{name.rstrip('_')}={as_character(value)}" for name, value in self.options.items()]
        is_bare = not given or (self.is_tried_unasked and not any(self.options.values()))
        return self.name.replace("_", "-") + ("" if is_bare else f"({', '.join(given)})")

    def fit(self, sample: Sample, prior: Prior, rng: RRandom | None = None) -> Fit:
        """Fit the model to a sample. With no `rng`, a model that draws starts from the seed 1."""
        drawing = {"rng": rng or RRandom(1)} if self.draws else {}
        return self.fitter(sample, prior, **self.options, **drawing)

    def robust(self, fitter: Callable[..., Fit]) -> list["Model"]:
        """Return MASS's two robust methods of this model. `fitter` takes the method too."""

        def variant(method: str, in_r: str, **entry: Any) -> Model:
            # In R, mve gets the seed that `fit` gives it here, and the t prints its progress.
            code = f"{{set.seed(1); capture.output(made <- {self.in_r.fit[:-1]}, {in_r})); made}}"
            r_side = replace(self.in_r, fit=code, leave_one_out=None, leverage=None)
            name = f"{self.name}_{method}"
            return Model(name, self.fit_type, partial(fitter, method=method), r_side, **entry)

        return [
            variant("t", 'method = "t", nu = options$nu', options={"nu": DEFAULT_NU}),
            variant("mve", 'method = "mve"', draws=True),
        ]

    def with_options(self, given: Mapping[Any, float]) -> "Model":
        """Return the model with other options. R's `lambda` will do for `lambda_`."""
        known = {name.rstrip("_"): name for name in self.options}
        for name in (name for name in given if str(name).rstrip("_") not in known):
            hint = suggestion(name, known) if known else "It has none."
            raise BdtError(f"{self.name} has no option {name!r}. {hint}")
        chosen = {known[name.rstrip("_")]: value for name, value in given.items()}
        return replace(self, options={**self.options, **chosen})
