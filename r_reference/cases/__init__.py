"""The cases for the library's ports. An article's own cases live beside its code, in `reproduce`."""

from r_reference.case import Case
from r_reference.cases import density, discriminant, formula, linalg, mass_data, random

PORT_CASES: list[Case] = [
    *random.CASES,
    *linalg.CASES,
    *density.CASES,
    *discriminant.CASES,
    *formula.CASES,
    *mass_data.CASES,
]
