"""Gather the cases for the library's ports. An article's own cases are beside its code, in `reproduce`."""

from r_reference.case import Case
from r_reference.cases import (
    already_in_python,
    confusion,
    density,
    discriminant,
    family,
    formula,
    inference,
    ldahist,
    linalg,
    mass_data,
    naive_bayes,
    random,
    resampling,
    sda,
    splits,
)

PORT_CASES: list[Case] = [
    *random.CASES,
    *linalg.CASES,
    *density.CASES,
    *discriminant.CASES,
    *formula.CASES,
    *naive_bayes.CASES,
    *sda.CASES,
    *family.CASES,
    *inference.CASES,
    *resampling.CASES,
    *splits.CASES,
    *confusion.CASES,
    *already_in_python.CASES,
    *ldahist.CASES,
    *mass_data.CASES,
]
