"""Tell what each side is, and whether R is run or its stored answers are replayed."""

from pathlib import Path

from bdt._errors import BdtError
from bdt.parity.processes import NoRError, find_rscript
from bdt.parity.running._process import Setting

TABLES = (
    *(".csv", ".tsv", ".tab", ".dat", ".txt", ".xlsx", ".xls", ".xlsm", ".xlsb", ".ods"),
    *(".parquet", ".pq", ".dta", ".sav", ".zsav", ".rds"),
)


def stored_path(script: Path) -> Path:
    return script.with_name(script.name + ".answers")


def will_replay(script: Path, setting: Setting, insists_on_r: bool, insists_on_answers: bool) -> bool:
    """Tell whether to replay R's stored answers, which is only if that is asked for or there is no R.

    A live R comes first, since much can change its answers that no hash would show.
    """
    has_answers = stored_path(script).exists()
    if insists_on_answers and insists_on_r:
        raise BdtError("Stored answers cannot be used in a run that must be live, or that stores them.")
    if insists_on_answers and not has_answers:
        raise BdtError(f"There is no {stored_path(script)}. Make it with --store, on a machine that has R.")
    try:
        return insists_on_answers or not find_rscript(setting.program)
    except NoRError as error:
        if has_answers and not insists_on_r:
            return True
        remedy = (
            "Install it, or give an .RData file, or store R's answers with --store on a machine that has R."
        )
        raise NoRError(f"{error} {remedy}") from None
