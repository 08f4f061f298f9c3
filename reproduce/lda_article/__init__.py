"""Redo the LDA article: a simulation, its densities, and hand-made rules for pairs of iris features."""
