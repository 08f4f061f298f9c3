"""Make the sections of the page. Each answers one question from the study, and computes no verdict."""
