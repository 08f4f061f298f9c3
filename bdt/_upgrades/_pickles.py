"""Upgrade pickles. Each function takes the state that an object was pickled with, and returns today's.

A dataclass that only gains a field with a default needs nothing here.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bdt._data import PooledMoments
from bdt._upgrades._models import options_from_call, scatter_root

# A pickle names its classes' modules, so each old name leads to where those classes are now.
MOVED_MODULES = {"bdt.discriminant._design": "bdt.formula"}


def upgraded_fit(state: dict[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """Upgrade a fit. Release 0.1.0 kept its options as text, and a covariance in place of its moments."""
    if not isinstance(state["_options"], str):
        return state
    state = dict(state)
    method = state.pop("method")
    state["_options"] = options_from_call(state["_options"], method, state["_prior"].tolist(), defaults)
    if "_within_root" in state:
        root = scatter_root(state.pop("_within_root"), state["_counts"], method)
        state["_moments"] = PooledMoments(state["_counts"], state["_means"], root, None)
    return state


def upgraded_estimator(state: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    """Give an estimator the default of each argument that its release lacked."""
    return defaults | state


def upgraded_prediction(state: dict[str, Any]) -> dict[str, Any]:
    """Upgrade a prediction that lacks its classes. It then takes them from its posterior's columns."""
    return {"_levels": ()} | state


def upgraded_stream(state: dict[str, Any]) -> dict[str, Any]:
    """Upgrade the random stream of release 0.1.0, which never looked ahead."""
    return {"_waiting": np.empty(0, dtype=np.uint32)} | state
