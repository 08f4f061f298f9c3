"""Imports run one way, and heavy libraries load only when they are used."""

import ast
import subprocess
import sys
from collections import Counter
from importlib import import_module
from pathlib import Path

import pytest

import bdt
import bdt.parity
import bdt.plots
from tests.helpers import ROOT

# Each may import only itself and those before it.
PACKAGES = (
    "_version _errors _lazy _shell _atomic _progress _data _upgrades r formula theory inference "
    "discriminant evaluation plots sklearn"
)
LAYERS = [f"bdt.{name}" for name in [*PACKAGES.split(), "files", "report", "parity", "analysis"]]
LAYERS += ["bdt", "r_reference", "reproduce", "bdt.cli", "bdt.__main__"]
ROOMS = ["plan", "processes", "running", "values", "objects", "judge", "figures", "causes"]
ROOMS += ["recording", "items", "matching", "verdicts", "experiments", "reporting", "command"]
STAGES = ["data", "evaluation", "sections", "prediction"]
PARITY = ROOT / "bdt" / "parity"
# A user's own Python loads these as a package of another name, so they import each other relatively.
GUESTS = PARITY / "running" / "python"


def imports():
    """Each module, a module that it imports, and the names that it takes from there."""
    for path in (
        path for package in ("bdt", "r_reference", "reproduce") for path in (ROOT / package).rglob("*.py")
    ):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((module, alias.name, []) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.level:
                assert path.parent == GUESTS, f"{module} has a relative import"
                assert node.level == 1, f"{module} imports from outside its folder"
            elif isinstance(node, ast.ImportFrom):
                names = [alias.name for alias in node.names]
                is_package = node.module == "bdt" and f"bdt.{names[0]}" in LAYERS
                yield (module, f"bdt.{names[0]}", []) if is_package else (module, node.module, names)


def layer(module):
    holding = [name for name in LAYERS if f"{module}.".startswith(f"{name}.")]
    return LAYERS.index(max(holding, key=len)) if holding else -1


def loaded_by(code):
    script = f"import sys; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_imports_run_one_way():
    assert [(module, wanted) for module, wanted, _ in imports() if layer(wanted) > layer(module)] == []


def room(module):
    name = module.removeprefix("bdt.parity.").partition(".")[0]
    return ROOMS.index(name) if module.startswith("bdt.parity.") and name in ROOMS else None


def imports_between_rooms():
    found = [link for link in imports() if None not in (room(link[0]), room(link[1]))]
    assert len(found) > 100
    return [link for link in found if room(link[0]) != room(link[1])]


def test_every_part_of_the_comparison_is_in_a_room():
    parts = {path.relative_to(PARITY).parts[0] for path in PARITY.rglob("*.py")}
    assert parts == {"__init__.py", *ROOMS}


def test_the_comparisons_rooms_import_one_way():
    assert [link for link in imports_between_rooms() if room(link[1]) > room(link[0])] == []


def test_the_comparisons_rooms_are_entered_through_their_doors():
    assert [link for link in imports_between_rooms() if "._" in link[1]] == []


def test_the_stages_of_an_analysis_import_one_way():
    def stage(module):
        name = module.removeprefix("bdt.analysis.").partition(".")[0]
        return STAGES.index(name) if module.startswith("bdt.analysis.") and name in STAGES else None

    between = [
        (module, wanted) for module, wanted, _ in imports() if None not in map(stage, (module, wanted))
    ]
    assert len(between) > 50
    assert [(module, wanted) for module, wanted in between if stage(wanted) > stage(module)] == []


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_bytes()) for path in (ROOT / "bdt").rglob("*.py"))
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []


def libraries_loaded_with(node):
    """The libraries that a file imports as it is loaded, and so outside any function."""
    if isinstance(node, ast.Import):
        yield from (alias.name.partition(".")[0] for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and not node.level:
        yield node.module.partition(".")[0]
    elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        for child in ast.iter_child_nodes(node):
            yield from libraries_loaded_with(child)


def test_what_runs_in_a_users_python_needs_only_the_standard_library_and_a_notebook_ipython():
    needed = {
        (path.name, library)
        for path in GUESTS.glob("*.py")
        for library in libraries_loaded_with(ast.parse(path.read_bytes(), feature_version=(3, 8)))
        if library not in sys.stdlib_module_names
    }
    assert needed == {("notebook.py", "IPython"), ("notebook.py", "traitlets")}


def test_what_runs_in_a_users_python_never_imports_bdt():
    own = {wanted for module, wanted, _ in imports() if module.startswith("bdt.parity.running.python.")}
    assert {"ast", "pickle"} < own
    assert [name for name in own if layer(name) != -1] == []


def test_no_package_imports_anothers_private_modules():
    def is_private(module, wanted, names):
        # bdt's packages share its private layers, each through its __init__.
        inside = wanted.removeprefix(LAYERS[layer(wanted)]) if module.startswith("bdt.") else wanted
        return "._" in inside or any(name.startswith("_") and not name.endswith("__") for name in names)

    crossing = [link for link in imports() if layer(link[1]) not in (-1, layer(link[0]))]
    assert len(crossing) > 100
    assert [link for link in crossing if is_private(*link)] == []


@pytest.mark.parametrize(
    ("library", "owner"),
    [
        ("rpy2", "r_reference.bridge"),
        ("rdata", "bdt.files._r_parser"),
        ("dask", "bdt.formula._dask"),
        ("sklearn", "bdt.sklearn"),
    ],
)
def test_one_module_touches_each_library(library, owner):
    users = {module for module, wanted, _ in imports() if wanted.partition(".")[0] == library}
    assert {owner if module.startswith(f"{owner}.") else module for module in users} == {owner}


def libraries_in(modules):
    """scipy's parts count one by one, since some of them are as heavy as the rest of it."""
    names = {".".join(name.split(".")[: 2 if name.startswith("scipy.") else 1]) for name in modules}
    return {name for name in names - sys.stdlib_module_names if "._" not in f".{name}"}


def test_a_fit_loads_no_heavy_library_beyond_numpy_scipy_and_pandas():
    needed = libraries_in(loaded_by("import numpy, pandas, scipy.linalg, scipy.special"))
    loaded = libraries_in(loaded_by("import bdt; bdt.lda('Species ~ .', data=bdt.iris()).predict()"))
    assert loaded - needed <= {"bdt", "threadpoolctl", "typing_extensions"}


def test_a_fit_needs_no_pyarrow():
    fit = "import bdt; bdt.train, bdt.lda('Species ~ .', data=bdt.iris()).predict()"
    assert "bdt.files" not in loaded_by(f"sys.modules['pyarrow'] = None; {fit}")


@pytest.mark.end_to_end
def test_reproduce_loads_no_reader_of_users_files(tmp_path):
    loaded = loaded_by(f"from bdt.cli import main; main(['reproduce', '--out', {str(tmp_path)!r}])")
    assert "reproduce.articles" in loaded
    assert loaded.isdisjoint(
        ["bdt.files", "bdt.analysis", "bdt.parity.running", "rdata", "chardet", "libcst"]
    )


def test_only_two_commands_need_the_articles_and_the_cases():
    users = {module for module, wanted, _ in imports() if wanted.startswith(("reproduce", "r_reference"))}
    assert {module for module in users if module.startswith("bdt")} == {
        "bdt.cli._reproduce",
        "bdt.cli._verify",
    }


@pytest.mark.parametrize("package", [bdt, bdt.parity])
def test_each_lazy_name_is_the_one_that_type_checkers_see(package):
    nodes = ast.walk(ast.parse(Path(package.__file__).read_bytes()))
    homes = {
        alias.name: node.module for node in nodes if isinstance(node, ast.ImportFrom) for alias in node.names
    }
    for name in package.__all__:
        assert getattr(package, name) is getattr(import_module(homes[name]), name)


def test_the_plots_and_the_comparison_load_on_first_use():
    assert {"bdt.plots", "bdt.parity"} < loaded_by("import bdt; bdt.plots.roc, bdt.parity.compare")


def test_help_loads_no_numerical_library():
    loaded = loaded_by("from bdt.cli import main; main(['--help'])")
    assert "analyze" in loaded
    assert loaded.isdisjoint(["numpy", "pandas", "matplotlib"])


@pytest.mark.parametrize("package", [bdt, bdt.plots, bdt.parity])
def test_public_functions_document_their_results(package):
    functions = [
        getattr(package, name)
        for name in package.__all__
        if name.islower() and name not in ("save_model", "assert_agrees", "assert_port_agrees", "__version__")
    ]
    lacking = [function.__name__ for function in functions if "Returns\n" not in function.__doc__]
    assert lacking == [], "Add a Returns section to each of these docstrings."
