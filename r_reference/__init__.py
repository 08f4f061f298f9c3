"""Hold what R says, and compare with it. This serves the `bdt` command and the tests, and is not public."""
