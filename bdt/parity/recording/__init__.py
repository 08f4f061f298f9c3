"""Say what a run did: its variables, output, files and figures, and where each came from.

This is the last stage that knows how R and Python differ. It also keeps R's answers for machines without R.
"""

from bdt.parity.recording._answers import Kept, asked_for, store_answers
from bdt.parity.recording._files_used import name_from
from bdt.parity.recording._from_files import PICTURES, Prose, table_recording, workspace_recording
from bdt.parity.recording._from_trace import recording_of
from bdt.parity.recording._function import RFunction
from bdt.parity.recording._lineage import PRINTERS, is_a_look
from bdt.parity.recording._model import Call, Form, Observation, Recording, Statement
from bdt.parity.recording._replay import replayed
from bdt.parity.recording._script import RScript, record_r

__all__ = [
    "PICTURES",
    "PRINTERS",
    "Call",
    "Form",
    "Kept",
    "Observation",
    "Prose",
    "RFunction",
    "RScript",
    "Recording",
    "Statement",
    "asked_for",
    "is_a_look",
    "name_from",
    "record_r",
    "recording_of",
    "replayed",
    "store_answers",
    "table_recording",
    "workspace_recording",
]
