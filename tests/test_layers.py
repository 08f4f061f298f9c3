"""Imports run one way, and heavy libraries load only when they are used."""

import ast
import subprocess
import sys

import pytest

import bdt
import bdt.parity
import bdt.plots
from tests.helpers import ROOT

# Each may import only itself and those before it.
PACKAGES = (
    "_version _errors _atomic _progress _data r formula theory inference discriminant evaluation plots "
    "sklearn"
)
LAYERS = [f"bdt.{name}" for name in [*PACKAGES.split(), "files", "report", "parity", "analysis"]]
LAYERS += ["bdt", "r_reference", "reproduce"]
ROOMS = ["values", "objects", "judge", "causes", "runners", "audit"]


def imports():
    """Each module, a module that it imports, and the names that it takes from there."""
    for path in (path for package in LAYERS[-3:] for path in (ROOT / package).rglob("*.py")):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((module, alias.name, []) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{module} has a relative import"
                names = [alias.name for alias in node.names]
                is_package = node.module == "bdt" and f"bdt.{names[0]}" in LAYERS
                yield (module, f"bdt.{names[0]}", []) if is_package else (module, node.module, names)


def layer(module):
    return next((at for at, name in enumerate(LAYERS) if f"{module}.".startswith(f"{name}.")), -1)


def loaded_by(code):
    script = f"import sys; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_imports_run_one_way():
    assert [(module, wanted) for module, wanted, _ in imports() if layer(wanted) > layer(module)] == []


def test_the_comparisons_rooms_import_one_way_and_through_their_doors():
    def room(module):
        name = module.removeprefix("bdt.parity.").partition(".")[0]
        return ROOMS.index(name) if name in ROOMS else None

    inside = [each for each in imports() if None not in (room(each[0]), room(each[1]))]
    assert len(inside) > 100
    assert [each for each in inside if room(each[1]) > room(each[0])] == []
    assert [each for each in inside if room(each[1]) < room(each[0]) and "._" in each[1]] == []


def test_what_runs_in_a_users_python_needs_only_the_standard_library():
    own = {wanted for module, wanted, _ in imports() if module.startswith("bdt.parity.runners.port.")}
    assert {"ast", "pickle"} < own
    assert {name.partition(".")[0] for name in own} <= sys.stdlib_module_names


def test_no_package_imports_anothers_private_modules():
    def is_private(module, wanted, names):
        # bdt's packages share its private layers, each through its __init__.
        inside = wanted.removeprefix(LAYERS[layer(wanted)]) if module.startswith("bdt.") else wanted
        return "._" in inside or any(name.startswith("_") and not name.endswith("__") for name in names)

    crossing = [each for each in imports() if layer(each[1]) not in (-1, layer(each[0]))]
    assert len(crossing) > 100
    assert [each for each in crossing if is_private(*each)] == []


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
    assert {module for module, wanted, _ in imports() if wanted.partition(".")[0] == library} == {owner}


def test_importing_bdt_loads_no_optional_library():
    assert loaded_by("import bdt").isdisjoint(
        ["matplotlib", "rdata", "chardet", "jinja2", "scipy.stats", "sklearn", "dask", "rpy2"]
    )


def test_the_plots_and_the_comparison_load_on_first_use():
    assert {"bdt.plots", "bdt.parity"} < loaded_by("import bdt; bdt.plots.roc, bdt.parity.compare")


def test_help_loads_no_numerical_library():
    loaded = loaded_by("from reproduce.cli import main; main(['--help'])")
    assert "analyze" in loaded
    assert loaded.isdisjoint(["numpy", "pandas", "matplotlib"])


@pytest.mark.parametrize("package", [bdt, bdt.plots, bdt.parity])
def test_public_functions_document_their_results(package):
    functions = [
        getattr(package, name)
        for name in package.__all__
        if name.islower() and name not in ("save_model", "assert_agrees", "__version__")
    ]
    assert [each.__name__ for each in functions if "Returns\n" not in each.__doc__] == []
