"""List the models, and find one by its name."""

import re
from typing import Literal, TypeAlias

from bdt._errors import BdtError, listed
from bdt.discriminant._fit import Fit
from bdt.discriminant._lda import LDA, ROBUST_LDAS
from bdt.discriminant._model import Model
from bdt.discriminant._naive_bayes import NAIVE_BAYES
from bdt.discriminant._qda import QDA, ROBUST_QDAS
from bdt.discriminant._rda import RDA
from bdt.discriminant._sda import SDA

MODELS = {model.name: model for model in (LDA, QDA, NAIVE_BAYES, SDA, RDA, *ROBUST_LDAS, *ROBUST_QDAS)}

# Any other text is a name with options.
ModelName: TypeAlias = Literal["lda", "qda", "naive_bayes", "sda", "rda"] | str


def model_named(text: object, argument: str = "`method`") -> Model:
    """Return a model by a name such as naive_bayes or naiveBayes, with options as in rda(gamma=0.2)."""
    name, _, options = str(text).strip().removesuffix(")").partition("(")
    by_letters = {model.name.replace("_", ""): model for model in MODELS.values()}
    if (model := by_letters.get(re.sub(r"[-_ ]", "", name.casefold()))) is None:
        raise BdtError(f"{argument} must be one of {listed(MODELS, most=20)}, not {text!r}.")
    pairs = [option.partition("=") for option in options.split(",") if option.strip()]
    try:
        given = {option.strip().casefold(): float(value) for option, _, value in pairs}
    except ValueError:
        raise BdtError(f"{argument} takes options like 'rda(gamma=0.2, lambda=0.4)', not {text!r}.") from None
    return model.with_options(given) if given else model


def model_of(fit: Fit) -> Model:
    return MODELS[fit._name]
