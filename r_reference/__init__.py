"""What R says, and how we compare with it. It serves the `bdt` command and the tests, and is not public API."""
