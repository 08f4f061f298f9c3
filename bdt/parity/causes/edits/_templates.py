"""Fill in an edit's template from the code that it replaces. `Substitute` lists the fields."""

import ast
import re
from collections.abc import Mapping, Sequence
from typing import Any

import libcst as cst

from bdt.parity.causes._entry import Known
from bdt.parity.causes.edits._calls import ATOMS, code_of, parameters_of, without_comma
from bdt.parity.causes.edits._sites import PortSource, Site

# These fields are no expressions, so they never get brackets.
_BARE_FIELDS = ("args", "positional", "rest", "name")


def filled(template: str, node: Any, site: Site, known: Known, source: PortSource) -> str:
    """Return a template's code for `node`, which is the site's own node with any earlier edits made."""
    fields, reshaping = _fields_of(node, site, known.signature, source), ""
    if known.is_draw and "{size}" in template and "mvrnorm" not in template:
        fields["size"], reshaping = _count_and_shape(fields, site.function)
    for name, code in fields.items():
        if code == "None":
            template = re.sub(rf"(, )?(\w+=)?\{{{name}\}}(?=[,)])", "", template)
    return re.sub(r"\{(\w+)\}", lambda found: _in_its_place(found, fields), template) + reshaping


def _in_its_place(field: re.Match[str], fields: Mapping[str, str]) -> str:
    """Return a field's code, in brackets if an operator of the template's could take it apart."""
    code, before, after = fields[field[1]], field.string[: field.start()], field.string[field.end() :]
    is_an_argument = re.search(r"([(\[=]|, )$", before) and after[:1] in ",)]"
    if is_an_argument or field[1] in _BARE_FIELDS or isinstance(cst.parse_expression(f"({code})"), ATOMS):
        return code
    return f"({code})"


def _fields_of(node: Any, site: Site, signature: str, source: PortSource) -> dict[str, str]:
    called, arguments = (node.func, node.args) if isinstance(node, cst.Call) else (node, ())
    is_method = site.function.startswith(".")
    fields = {"it": code_of(node.with_changes(lpar=[], rpar=[])), "function": code_of(called)}
    if isinstance(node, cst.Comparison):
        fields["self"] = code_of(node.left)
    if is_method and isinstance(called, cst.Attribute):
        fields |= {"self": code_of(called.value), "name": called.attr.value}
    fields |= _argument_fields(arguments, signature, is_method)
    # A default may name another field, as "self" does for a function that is also a method.
    for name, default in parameters_of(signature)[1].items():
        if name not in fields and (is_method or default != "self"):
            fields[name] = fields.get(default, default)
    if "a" in fields:  # numpy's name for what is drawn from
        fields["population"] = f"range({fields['a']})" if source.is_a_count(fields["a"]) else fields["a"]
    fields["rng"] = fields.get("self", "r_rng" if source.has_name("rng") else "rng")
    return fields


def _argument_fields(arguments: Sequence[cst.Arg], signature: str, is_method: bool) -> dict[str, str]:
    """Return the code of each argument that the signature names, and the fields that list several."""
    names, defaults = parameters_of(signature)
    positional = (name for name in names if not (is_method and defaults.get(name) == "self"))
    in_signature = re.findall(r"(?:^|, )(\w+)", signature)
    fields = {"rest": ""}
    for argument in arguments:
        name = argument.keyword.value if argument.keyword else ""
        if not (name or argument.star):
            name = next(positional, "")
        if name in in_signature:
            fields[name] = code_of(argument.value)
        else:
            fields["rest"] += f", {code_of(without_comma(argument))}"
    return fields | {
        "args": ", ".join(code_of(without_comma(argument)) for argument in arguments),
        "positional": ", ".join(code_of(argument.value) for argument in arguments if not argument.keyword),
    }


def _count_and_shape(fields: dict[str, str], function: str) -> tuple[str, str]:
    """Return how many numbers R must draw, and the code that gives them numpy's shape.

    R draws a vector. numpy draws one number, an array of any shape, or one number for each of its parameters.
    """
    size = (
        f"({fields['args']})"
        if function.rstrip("()").endswith((".rand", ".randn")) and fields["rest"]
        else fields["size"]
    )
    if size == "None":
        vectors = [
            text
            for name, text in fields.items()
            if name in ("loc", "scale", "p") and not re.fullmatch(r"[-\d.]+", text)
        ]
        return (f"len({vectors[0]})", "") if vectors and "choice" not in function else ("1", "[0]")
    if isinstance(shape := ast.parse(size, mode="eval").body, ast.Tuple):
        sides = [
            ast.unparse(element)
            if isinstance(element, ast.Name | ast.Constant | ast.Call)
            else f"({ast.unparse(element)})"
            for element in shape.elts
        ]
        return " * ".join(sides), f'.reshape({", ".join(sides)}, order="F")'
    return size, ""
