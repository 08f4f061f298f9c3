"""Sphinx's settings for `make docs`."""

from bdt import __version__ as release  # noqa: F401

project = "bdt"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 3
default_role = "code"
autodoc_typehints = "none"
autodoc_default_options = {"members": True, "inherited-members": "object, str, dict, Mapping, BaseException"}
autodoc_inherit_docstrings = False
napoleon_google_docstring = False
napoleon_use_ivar = True
napoleon_use_rtype = False
html_theme = "furo"
html_title = "bdt"
html_show_copyright = False
