"""Factor given or estimated covariances as upper-triangular roots, R'R = Σ.

The roots have the shape (1, d, d) if the classes share one, and else (K, d, d).
"""

from collections.abc import Hashable, Sequence
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from bdt._data import (
    RANK_TOLERANCE,
    Columns,
    Floats,
    Integers,
    Summary,
    checks,
    first_dependent,
    variable_names,
)
from bdt._errors import BdtError, counted

Structure: TypeAlias = Literal["spherical", "pooled", "diagonal", "full"]
STRUCTURES = get_args(Structure)


def given_roots(covariance: Any, labels: Sequence[Hashable], columns: Columns) -> Floats:
    """Factor σ², one matrix, or one matrix for each class."""
    if _is_one_for_each_class(covariance, columns.count):
        matrices = list(covariance)
        if len(matrices) != len(labels):
            raise BdtError(f"`covariance` has {len(matrices)} entries, but there are {len(labels)} classes.")
        owners = [f"The covariance of class {label!r}" for label in labels]
    else:
        matrices, owners = [covariance], ["The covariance that all classes share"]
    roots = np.array([_root(matrix, owner, columns) for matrix, owner in zip(matrices, owners, strict=True)])
    return roots[:1] if np.all(roots == roots[0]) else roots


def estimated_roots(summary: Summary, structure: str) -> Floats:
    """Estimate without bias: divisor N - K where classes are pooled, and n - 1 where they are not."""
    if structure == "full":
        return class_roots(summary, summary.counts - 1)
    dimension = summary.predictors.count
    if structure == "diagonal":
        owners = [f"class {label!r}" for label in summary.labels]
        roots = [np.diag(np.linalg.norm(moments.root, axis=0)) for moments in summary.moments]
        divisors = summary.counts - 1
    else:
        owners, roots = ["every class"], [summary.pooled.root]
        divisors = np.array([summary.counts.sum() - len(summary.counts)])
        if structure == "spherical":
            roots = [np.eye(dimension) * np.linalg.norm(summary.pooled.root) / np.sqrt(dimension)]
    for root, owner in zip(roots, owners, strict=True):
        _require_full_rank(root, owner, summary)
    return np.asarray(np.array(roots) / np.sqrt(divisors)[:, None, None])


def class_roots(summary: Summary, divisors: Integers) -> Floats:
    """Return the root of each class's own covariance, and refuse it where MASS's qda does."""
    dimension = summary.predictors.count
    for label, moments in zip(summary.labels, summary.moments, strict=True):
        if moments.count <= dimension:
            raise BdtError(
                f"Class {label!r} is too small for a covariance of its own: it has "
                f"{counted(moments.count, 'row')} and needs {dimension + 1}. Use fewer variables, or lda."
            )
    for label, moments in zip(summary.labels, summary.moments, strict=True):
        _require_full_rank(moments.root, f"class {label!r}", summary)
    return np.asarray(
        np.array([moments.root for moments in summary.moments]) / np.sqrt(divisors)[:, None, None]
    )


def _require_full_rank(root: Floats, owner: str, summary: Summary) -> None:
    if (column := first_dependent(root)) is not None:
        fault = "a combination of the variables before it" if root[:, column].any() else "constant"
        name = variable_names(summary.predictors.names, [column])
        raise BdtError(f"Variable {name} is {fault} within {owner}, so the covariance is singular. Drop it.")


def _is_one_for_each_class(covariance: ArrayLike, dimension: int) -> bool:
    if isinstance(covariance, list | tuple) and any(
        checks.floats(entry, "covariance").ndim == 2 for entry in covariance
    ):
        return True
    axes = checks.floats(covariance, "covariance").ndim
    if axes == 1 and dimension > 1:
        raise BdtError(
            "`covariance` is a vector. Give σ², one matrix (np.diag makes one), or a matrix for each class."
        )
    return axes in (1, 3)


def _root(covariance: ArrayLike, owner: str, columns: Columns) -> Floats:
    dimension = columns.count
    matrix = checks.floats(checks.square_by_label(covariance, columns.names, owner), "covariance")
    if not np.isfinite(matrix).all():
        raise BdtError(f"{owner} has a missing or infinite value.")
    if matrix.ndim == 0:
        matrix = matrix * np.eye(dimension)
    if matrix.shape != (dimension, dimension):
        raise BdtError(f"{owner} must be {dimension} × {dimension} to match `means`, not {matrix.shape}.")
    if not checks.is_symmetric(matrix):
        raise BdtError(f"{owner} is not symmetric.")
    if (root := covariance_root(matrix)) is None:
        raise BdtError(
            f"{owner} is singular or not positive definite. Drop any variable that is constant or a "
            "combination of the others."
        )
    return root


def covariance_root(matrix: Floats) -> Floats | None:
    """Return a matrix's root, or None unless it is positive definite by more than rounding.

    The test does not depend on the variables' units.
    """
    if np.all(np.diag(matrix) > 0):
        spreads = np.sqrt(np.diag(matrix))
        if np.linalg.eigvalsh(matrix / np.outer(spreads, spreads))[0] > len(matrix) * RANK_TOLERANCE**2:
            return np.asarray(np.linalg.cholesky(matrix).T, dtype=np.float64)
    return None
