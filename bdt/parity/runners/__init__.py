"""Run users' scripts, and store R's answers."""

from bdt.parity.runners._answers import Answers, RScript, answers_of
from bdt.parity.runners._named_files import named_files
from bdt.parity.runners._rscript import NoRError, Origin, ScriptError, find_rscript, run_quietly

__all__ = [
    "Answers",
    "NoRError",
    "Origin",
    "RScript",
    "ScriptError",
    "answers_of",
    "find_rscript",
    "named_files",
    "run_quietly",
]
