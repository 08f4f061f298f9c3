"""Measure the comparison of figures, on the pairs that draw them and on mutants of their ports.

Whether a mutant changes the plotted data is decided without bdt's reader. It does if its pictures differ from
the right port's, and the mistake lies in no part of the code that only sets a style.
"""

import ast
import csv
import shutil
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from bdt import BdtError
from bdt.parity.recording import Form
from tests.corpus.forking import fork_the_ports
from tests.corpus.mutants import mistakes_at, mutants_of
from tests.corpus.pairs import CORPUS, Pair, labels_in
from tests.corpus.plain import plain_output

# The arguments, and the functions, that say how data are drawn and not which.
STYLE_ARGUMENTS = """alpha annot aspect autopct bbox_to_anchor bins binwidth bw_adjust cap capsize cbar_kws
center cmap col_wrap color colors common_norm counterclock cut dodge dpi edgecolor figsize fill fmt fontsize
frameon gap ha height jitter legend levels linestyle linewidth linewidths loc log_scale logx logy ls lw marker
markersize ms ncol ncols nrows padding palette rot rotation s scatter_kws se sharex sharey showfliers size
square stacked startangle title va vmax vmin width xlabel xlim xytext ylabel ylim zorder"""
STYLE_CALLS = """PercentFormatter astype clabel colorbar figure grid labs move_legend position_dodge save
savefig set set_axis_labels set_theme set_title set_xlabel set_xlim set_ylabel set_ylim subplot subplots
suptitle theme tick_params tight_layout title xlabel xlim ylabel ylim"""
# These take a list of labels, whose order matters.
LABELLERS = "labels tick_labels legend set_xticklabels set_yticklabels set_xticks set_yticks xticks yticks"

# This goes before a port. It fixes the random jitter, and prints a hash of each picture.
PRELUDE = """
import atexit, hashlib, numpy, matplotlib.figure, matplotlib.pyplot
numpy.random.seed(1)
numpy.random.default_rng = lambda seed=None: numpy.random.Generator(numpy.random.PCG64(1))
def _show_hash(figure, *arguments, **options):
    figure.set_dpi(60)
    matplotlib.backends.backend_agg.FigureCanvasAgg(figure).draw()
    print("picture", hashlib.sha256(figure.canvas.buffer_rgba()).hexdigest())
def _show_all():
    for number in matplotlib.pyplot.get_fignums():
        _show_hash(matplotlib.pyplot.figure(number))
    matplotlib.pyplot.close("all")
import matplotlib.backends.backend_agg
matplotlib.figure.Figure.savefig, matplotlib.pyplot.show = _show_hash, _show_all
"""


def pictures_of(folder):
    """Return a hash of each picture that the port in a folder draws, or None if it fails."""
    text = plain_output(folder, PRELUDE, "_show_all()")
    return text and {line for line in text.splitlines() if line.startswith("picture ")}


def style_in(node):
    """Return the parts of a node that only set a style."""
    if not isinstance(node, ast.Call):
        return []
    name = getattr(node.func, "attr", getattr(node.func, "id", ""))
    if name in STYLE_CALLS.split():
        return [*node.args, *node.keywords]
    style = [keyword for keyword in node.keywords if keyword.arg in STYLE_ARGUMENTS.split() and name != "aes"]
    if name == "linspace":  # the number of a curve's vertices
        return [*style, *node.args[2:]]
    is_placed_by_hand = any(isinstance(getattr(argument, "value", None), str) for argument in node.args)
    if name in ("text", "annotate") and is_placed_by_hand:
        return [
            *style,
            *node.args[:2],
            *(keyword for keyword in node.keywords if keyword.arg in ("x", "y", "xy")),
        ]
    return style


def slips_in_plots(folder):
    """Return a function that gives the usual slips, another column of the data, and labels in reverse."""
    columns = [
        name
        for file in sorted(folder.glob("*.csv"))
        for name in next(csv.reader(file.read_text().splitlines()))
    ]

    def changes(node, subscripts):
        # To leave out the last argument mostly changes the style.
        yield from (change for change in mistakes_at(node, subscripts) if change[0] != "keywords")
        for field in ("value", "attr"):
            if isinstance(name := getattr(node, field, None), str) and name in columns:
                yield field, columns[columns.index(name) - 1]
        name = getattr(node, "arg", None) or getattr(getattr(node, "func", None), "attr", "")
        if name in LABELLERS.split() and isinstance(node, ast.keyword):
            yield "value", _reversed(node.value)
        elif name in LABELLERS.split() and node.args:
            yield "args", [*node.args[:-1], _reversed(node.args[-1])]

    return changes


def _reversed(labels):
    return ast.parse(f"list({ast.unparse(labels)})[::-1]", mode="eval").body


def measure_figures(name, count, seed):
    fork_the_ports()
    pair, tally, remarks = Pair(CORPUS / name), Counter(), []
    findings = _figures_in(pair.audit(pair.trace_of(pair.folder)))
    tally["figures"] = len(labels_in(pair.folder, "figure"))
    assert len(findings) == tally["figures"], f"{name}: R is seen to draw {len(findings)} figures"
    tally["agreeing"] = sum(finding.is_settled for finding in findings)
    remarks += [
        f"{name}: {result.name} {result.verdict}. {result.comparison.detail}"
        for result in findings
        if result.fails
    ]
    right = pictures_of(pair.folder) if count else None
    for mutant in mutants_of(pair.folder, seed, slips_in_plots(pair.folder), style_in):
        if tally["figure mutants"] == count:
            break
        with TemporaryDirectory() as scratch:
            folder = shutil.copytree(pair.folder, Path(scratch, name))
            (folder / mutant.file).write_text(mutant.text, "utf-8")
            if pictures_of(folder) in (None, right):
                continue
            tally["figure mutants"] += 1
            if _agreeing_figures(pair, folder) == tally["agreeing"]:
                tally["surviving figure mutants"] += 1
                remarks.append(f"{name}: SURVIVOR in {mutant.file} {mutant.change}")
    return tally, remarks


def _figures_in(audit):
    return [finding for finding in audit.results if finding.item.form is Form.FIGURE]


def _agreeing_figures(pair, folder):
    try:
        return sum(finding.is_settled for finding in _figures_in(pair.audit(pair.trace_of(folder))))
    except BdtError:
        return 0
