"""How often the comparison's verdict is wrong, on pairs whose truth is known. Run it with `make verdicts`."""
