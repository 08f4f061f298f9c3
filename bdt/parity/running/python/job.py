"""Define what bdt tells the recorder in the port's Python, and what a search of options tells bdt."""

from __future__ import annotations

from typing import TypedDict


class NotebookCell(TypedDict):
    source: str
    file: str
    number: int | None
    may_fail: bool


class Clues(TypedDict):
    """These come from R's side, and guide the search of a port's options."""

    numbers: list[tuple[float, float]]  # an interval round each of R's numbers that differ
    functions: list[str]  # those that R called for them
    arguments: list[tuple[str, float]]  # the numbers that R's calls were given, with their names


class Job(TypedDict):
    """This is the content of job.json. Its paths are absolute, except in `arguments`."""

    script: str  # in the copy
    arguments: list[str]  # for sys.argv
    cells: list[NotebookCell] | None  # None for a script
    folder: str  # for the log and the saved values
    scratch: str  # which holds that folder and the copy
    project: str
    copy: str
    is_confined: bool  # the port may change none of the user's files
    goes_on: bool  # after a statement fails
    clues: Clues | None  # if some calls are wrapped for a search of their options
    wanted: list[str]  # the folded names of the lazy values that are to be computed
    adapters: str | None  # the user's file of them


class FoundOption(TypedDict):
    """This is the log's record of another way to make one of the port's calls."""

    kind: str  # "option"
    site: int  # the call's number
    keywords: list[tuple[str, str | None]]  # the code for each, or None to leave it out
    positional: list[str]  # the parameters that the call gives by position
    arrangement: str  # "exchanged", "transposed" or ""
    function: str  # the one to call in its place, or ""
    has_effect: bool  # it was seen to change the call's result
    hits: int  # how many more of R's numbers that result holds
    tries: int  # how many variants it took to find this one
