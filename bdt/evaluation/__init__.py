"""Measure how well a model classifies, with splits, cross-validation, the confusion matrix and ROC."""

from bdt.evaluation._arrangements import Arrangements
from bdt.evaluation._confusion import ConfusionMatrix, chance_of_at_least, confusion_matrix, exact_interval
from bdt.evaluation._control import TrainControl, train_control
from bdt.evaluation._cross_validation import Refits
from bdt.evaluation._permutation import (
    SIGNIFICANCE,
    PermutationTest,
    p_value_of,
    permutation_test,
    rearranged,
    require_two_groups,
    too_few_arrangements,
)
from bdt.evaluation._resamples import Resample, each_group, stratified_folds
from bdt.evaluation._roc import roc
from bdt.evaluation._splits import create_data_partition, create_folds, sample_split
from bdt.evaluation._train import Trained, train
from bdt.theory import Roc

__all__ = [
    "SIGNIFICANCE",
    "Arrangements",
    "ConfusionMatrix",
    "PermutationTest",
    "Refits",
    "Resample",
    "Roc",
    "TrainControl",
    "Trained",
    "chance_of_at_least",
    "confusion_matrix",
    "create_data_partition",
    "create_folds",
    "each_group",
    "exact_interval",
    "p_value_of",
    "permutation_test",
    "rearranged",
    "require_two_groups",
    "roc",
    "sample_split",
    "stratified_folds",
    "too_few_arrangements",
    "train",
    "train_control",
]
