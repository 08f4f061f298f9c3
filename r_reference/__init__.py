"""What R says, and how we compare with it. For the `bdt` command and the tests; not public API."""
