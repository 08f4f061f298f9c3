"""Define the `bdt` command, with a file for each of its commands.

A command imports what it needs only when it runs, so that --help stays quick.
"""

from bdt.cli._app import main

__all__ = ["main"]
