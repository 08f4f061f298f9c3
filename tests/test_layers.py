"""Imports run one way, and heavy libraries load only when they are used."""

import ast
import subprocess
import sys

import pytest

import bdt
import bdt.plots
from tests.helpers import ROOT

# Each may import only itself and those before it.
LAYERS = [
    "bdt._errors",
    "bdt._atomic",
    "bdt._data",
    "bdt.r",
    "bdt.theory",
    "bdt.discriminant",
    "bdt.plots",
    "bdt",
    "r_reference",
    "reproduce",
]


def imports():
    for path in (path for package in LAYERS[-3:] for path in (ROOT / package).rglob("*.py")):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((module, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{module} has a relative import"
                yield module, node.module


def layer(module):
    return next((at for at, name in enumerate(LAYERS) if f"{module}.".startswith(f"{name}.")), -1)


def loaded_by(code):
    script = f"import sys; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_imports_run_one_way():
    assert [(module, wanted) for module, wanted in imports() if layer(wanted) > layer(module)] == []


@pytest.mark.parametrize(
    ("library", "owner"),
    [
        ("rpy2", "r_reference.bridge"),
        ("formulaic", "bdt.discriminant._formula"),
        ("dask", "bdt.discriminant._dask"),
        ("sklearn", "bdt.sklearn"),
    ],
)
def test_one_module_touches_each_library(library, owner):
    assert {module for module, wanted in imports() if wanted.partition(".")[0] == library} == {owner}


def test_importing_bdt_loads_no_optional_library():
    assert loaded_by("import bdt").isdisjoint(["matplotlib", "formulaic", "sklearn", "dask", "rpy2"])


def test_help_loads_no_numerical_library():
    loaded = loaded_by("from reproduce.cli import main; main(['--help'])")
    assert "analyze" in loaded
    assert loaded.isdisjoint(["numpy", "pandas", "matplotlib"])


@pytest.mark.parametrize("package", [bdt, bdt.plots])
def test_public_functions_document_their_results(package):
    functions = [
        getattr(package, name) for name in package.__all__ if name.islower() and name != "save_model"
    ]
    assert [each.__name__ for each in functions if "Returns\n" not in each.__doc__] == []
