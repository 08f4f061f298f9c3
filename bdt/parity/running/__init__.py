"""Run each side in its own copy of the project, under a recorder that watches and changes no code.

Nothing here imports numpy or pandas, so the scripts can start before bdt has loaded those.
"""

from bdt.parity.running._choice import TABLES, stored_path, will_replay
from bdt.parity.running._documents import DOCUMENTS, NOTEBOOKS, CodeCell
from bdt.parity.running._named_files import located, named_files
from bdt.parity.running._paths import SystemFiles, path_from
from bdt.parity.running._process import FileEvent, Running, Scratch, Setting, Trace, Workplace
from bdt.parity.running._project import Project
from bdt.parity.running._sides import R_FILES, Original, Port
from bdt.parity.running.python.job import Clues, FoundOption

__all__ = [
    "DOCUMENTS",
    "NOTEBOOKS",
    "R_FILES",
    "TABLES",
    "Clues",
    "CodeCell",
    "FileEvent",
    "FoundOption",
    "Original",
    "Port",
    "Project",
    "Running",
    "Scratch",
    "Setting",
    "SystemFiles",
    "Trace",
    "Workplace",
    "located",
    "named_files",
    "path_from",
    "stored_path",
    "will_replay",
]
