"""Read from the code behind a pair of values what a cause needs as evidence."""

import re
from collections.abc import Iterable

from bdt.parity.items import Item
from bdt.parity.judge import Origins
from bdt.parity.recording import Observation, Statement

_GIVE_AXES = frozenset(
    "prcomp princomp eigen svd qr lda cmdscale isoMDS cancor factanal PCA CA principal fa rda cca".split()  # noqa: SIM905
)
_TAKES_AXES = re.compile(
    r"(\$|\[\[.)(scaling|rotation|loadings|scores|vectors|points|coord|[xy]coef|[uvx])\b"
    r"|\b(predict|coef|loadings|scores|cmdscale|qr\.[QR]|tidy|augment)\("
)
_TAKES_A_PART = re.compile(r"\$(means|prior|counts|svd|sdev|center|scale|values|d|eig|posterior|class)\b")
_FIX_THE_SIGNS = frozenset(
    "lm glm aov residuals resid fitted solve qr.coef qr.solve crossprod tcrossprod dist var".split()  # noqa: SIM905
)
_THROWS_DICE = re.compile(r"sample(\.int)?\(\s*[\d:]+\s*,[^)]*\bT(RUE)?\b")
_GIVE_POSITIONS = frozenset(
    """which which.max which.min match order max.col sample sample.int seq_len seq_along row_number grep
    regexpr findInterval createDataPartition createFolds""".split()  # noqa: SIM905
)
_GIVE_CODES = frozenset(["as.integer", "as.numeric", "unclass"])  # of a factor
_COUNT = frozenset(
    ["length", "lengths", "nrow", "ncol", "NROW", "NCOL", "sum", "mean", "median", "table", "diff"]
)
_SUBSCRIPT = re.compile(r"\[[^][]*\]")
_PIPE = re.compile(r"\|>|%>%")

_CHOOSE_A_GENERATOR = ("RNGkind", "set.seed")
_OTHER_GENERATORS = (
    *("Wichmann-Hill", "Marsaglia-Multicarry", "Super-Duper", "Knuth-TAOCP", "Knuth-TAOCP-2002"),
    *("L'Ecuyer-CMRG", "Kinderman-Ramage", "Buggy Kinderman-Ramage", "Ahrens-Dieter", "Box-Muller"),
)


def origins_of(item: Item, partner: Item, generator: str) -> Origins | None:
    """Gather what the code behind a pair may have done, or return None if it has no code."""
    if item.statement is None:
        return None
    lineage = list(item.lineage())
    calls = {name for observation in lineage for name in observation.called}
    return Origins(
        calls,
        {name for observation in partner.lineage() for name in observation.called},
        {count for observation in lineage for count in (observation.rows, *observation.counts) if count},
        _holds_axes(item.first),
        _is_made_by(item.first, _position_makers(item)),
        generator,
    )


def _holds_axes(observation: Observation) -> bool:
    """Tell whether a value comes from axes, such as eigenvectors, whose signs are arbitrary.

    The search goes back through the inputs. It does not follow a fit's other parts, such as its means, nor a
    call whose result is the same for either sign, such as a regression on the axes.
    """
    waiting, seen = [observation], {observation}
    for pending in waiting:
        code = " ".join(statement.code for statement in pending.statements)
        takings = len(_TAKES_AXES.findall(code))
        if not pending.called.isdisjoint(_FIX_THE_SIGNS) or (takings > 1 and "%*%" in code):
            continue
        fits = [source for source in pending.inputs if not source.called.isdisjoint(_GIVE_AXES)]
        is_a_fit = not pending.called.isdisjoint(_GIVE_AXES)
        if (is_a_fit or fits) and (takings or not _TAKES_A_PART.search(code)):
            return True
        new = [source for source in pending.inputs if source not in seen and source not in fits]
        waiting += new
        seen.update(new)
    return False


def _position_makers(item: Item) -> frozenset[str]:
    """Return R's functions that would give positions or codes, counted from 1, in this item."""
    near = [item.first, *item.first.inputs]
    codes = " ".join(statement.code for observation in item.lineage() for statement in observation.statements)
    has_a_factor = any(
        "factor" in observation.classes or observation.called & {"factor", "as.factor"}
        for observation in near
    )
    dice = {"sample", "sample.int"} if _THROWS_DICE.search(codes) else set()
    return (_GIVE_POSITIONS - dice) | (_GIVE_CODES if has_a_factor else set())


def _is_made_by(observation: Observation, makers: frozenset[str]) -> bool:
    """Tell whether a value is the result of one of these functions, perhaps by way of its inputs.

    The outermost call decides. So `year[which.max(x)]` is not made by `which.max`, which only picks it.
    """
    waiting, seen = [observation], {observation}
    for pending in waiting:
        words = _outermost_first(pending.statements)
        deciding = next((word for word in words if word in pending.called and word in makers | _COUNT), None)
        if deciding in makers:
            return True
        if deciding is None:
            new = [source for source in pending.inputs if source.name in words and source not in seen]
            waiting += new
            seen.update(new)
    return False


def _outermost_first(statements: Iterable[Statement]) -> list[str]:
    """Return the names in some statements, but for those in subscripts."""
    words = []
    for code in (statement.code for statement in statements):
        while _SUBSCRIPT.search(code):
            code = _SUBSCRIPT.sub("", code)
        words += re.findall(r"[\w.]+", " ".join(reversed(_PIPE.split(code))))
    return words


def other_generator(statements: Iterable[Statement]) -> str:
    """Return the generator that a script chooses, if bdt lacks it. R lets its name be cut short."""
    choosing = (
        statement
        for statement in statements
        if any(call.name in _CHOOSE_A_GENERATOR for call in statement.calls)
    )
    texts = [text for observation in choosing for text in observation.texts if len(text) > 2]
    return next((name for name in _OTHER_GENERATORS if name.startswith(tuple(texts))), "")
