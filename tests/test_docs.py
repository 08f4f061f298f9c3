"""Every example in the README, the manual and the docstrings runs, and prints what it shows."""

import doctest
import inspect
import re
import shlex
import shutil
import subprocess
import sys
from typing import Any

import pytest

import bdt
from tests.helpers import PAGES, ROOT, code_blocks

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

# The first line of a comparison that exits with 1.
FAILS = re.compile(r".*(\bdiffers?[,.]|no partner|not compared)")
REPLAYED = re.compile(r"^R was not run\. .*\n", re.MULTILINE)


def on_any_machine(output, arguments):
    """Leave out what depends on whether R is here, and on when its answers were last stored."""
    if "--stored" not in arguments:
        return REPLAYED.sub("", output)
    return re.sub(r"(?<=was stored on )[\d-]+|(?<=SHA-256 starts )\w+", "", output)


@pytest.mark.end_to_end
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search("```(pycon|console)", page.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_the_examples(page, run):
    shutil.copytree(ROOT / "examples", "examples")
    examples = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    commands = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", "".join(code_blocks(page, "console")), re.MULTILINE)
    assert examples.failed == 0
    assert examples.attempted + len(commands) > 0
    # Other data need a live R, so tests/live/test_variations.py runs that example.
    for command, shown in (command for command in commands if "--vary" not in command[0]):
        program, *arguments = shlex.split(command)
        if program == "python":
            assert subprocess.check_output([sys.executable, *arguments], text=True) == shown
        else:
            outcome = run(*arguments)
            assert program == "bdt"
            assert on_any_machine(outcome.err + outcome.out, arguments) == on_any_machine(shown, arguments)
            assert outcome.status == int(arguments[0] == "compare" and bool(FAILS.match(shown)))


def public_functions():
    found = {}
    for package in (bdt, bdt.plots, bdt.parity):
        for name in package.__all__:
            if inspect.isfunction(function := getattr(package, name)):
                found[f"{package.__name__}.{name}"] = function
    for kind in (
        bdt.RRandom,
        bdt.GaussianRule,
        bdt.Boundary,
        bdt.LdaFit,
        bdt.QdaFit,
        bdt.Fit,
        bdt.Prediction,
        bdt.Trained,
    ):
        methods = inspect.getmembers(
            kind, lambda member: inspect.isfunction(member) or inspect.ismethod(member)
        )
        found |= {method.__qualname__: method for name, method in methods if not name.startswith("_")}
    return found


@pytest.mark.parametrize(
    ("name", "documented"),
    [*public_functions().items(), ("RRandom", bdt.RRandom), ("GaussianRule", bdt.GaussianRule)],
)
def test_each_docstring_has_an_example_and_a_short_typed_signature(name, documented, run):
    shutil.copytree(ROOT / "examples" / "penguins", "examples/penguins")
    example = doctest.DocTestParser().get_doctest(documented.__doc__, {"bdt": bdt}, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted > 0, f"Add an Examples section to the docstring of {name}."
    assert failed == 0
    signature = inspect.signature(documented)
    assert len(str(signature)) < 400
    assert [
        parameter.name for parameter in signature.parameters.values() if parameter.annotation in ("Any", Any)
    ] == []


@every_page
def test_links_and_make_targets_exist(page):
    text = page.read_text("utf-8")
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
    makefile = (ROOT / "Makefile").read_text()
    assert [
        name for name in re.findall(r"(?m)(?:`|^)make ([a-z-]+)", text) if f"\n{name}:" not in makefile
    ] == []
