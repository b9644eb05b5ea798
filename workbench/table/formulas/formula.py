"""Parsing a formula. Python's parser reads it; only the nodes listed here are ever evaluated."""

import ast
import re
import warnings

from workbench.errors import WorkbenchError
from workbench.table.formulas.functions import FUNCTIONS
from workbench.wording import quoted

LONGEST_FORMULA = 2_000
DEEPEST_NESTING = 100

_WORD = r"[^\W\d]\w*"
_TOKEN = re.compile(
    r"""(?P<text>"[^"]*"|'[^']*'|“[^”]*”)|`(?P<name>(?:[^`]|``)+)`"""
    rf"|(?P<word>(?<![\w.]){_WORD})|(?P<symbol>[<>!=]=|<>|[=^#\\]|\s)"
)
# Python would skip what follows a hash sign; a question mark it refuses.
_SYMBOLS = {"=": "==", "<>": "!=", "^": "**", "#": "?", "\\": "?"}
_KEYWORDS = {"and", "or", "not", "in", "if", "else"}
_CONSTANTS = {"true": "True", "false": "False"}
_ALLOWED = (
    *(ast.Expression, ast.Constant, ast.Name, ast.Load, ast.Call, ast.IfExp, ast.List, ast.Tuple),
    *(ast.BoolOp, ast.And, ast.Or, ast.UnaryOp, ast.Not, ast.USub, ast.UAdd),
    *(ast.BinOp, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Mod, ast.Pow),
    *(ast.Compare, ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.In, ast.NotIn),
)


class Formula:
    """A checked syntax tree. Column names stand in it as `c0`, `c1`, ... into `columns`."""

    def __init__(self, text: str) -> None:
        if len(text) > LONGEST_FORMULA:
            raise WorkbenchError(f"A formula may have at most {LONGEST_FORMULA:,} characters.")
        self.text = text
        self.columns: list[str] = []
        try:
            with warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(_TOKEN.sub(self._translate, text).strip(), mode="eval")
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise WorkbenchError(
                f"The formula {quoted(text)} is incomplete or misspelt. "
                "Put `backticks` around a column name that has spaces or signs, "
                'and "quotes" around text and dates.'
            ) from error
        _check(self.tree, depth=0)

    def _translate(self, token: re.Match[str]) -> str:
        if token["text"]:
            # No escapes, so that a pattern's backslashes arrive as typed.
            return repr(token["text"][1:-1])
        if token["symbol"]:
            return _SYMBOLS.get(token["symbol"], token["symbol"].strip() or " ")
        word = (token["word"] or "").lower()
        if word in _KEYWORDS or word in _CONSTANTS:
            return _CONSTANTS.get(word, word)
        if word and token.string[token.end() :].lstrip().startswith("("):
            if word not in FUNCTIONS:
                raise WorkbenchError(f"There is no function named {quoted(word)}.")
            return word
        name = token["word"] or token["name"].replace("``", "`")
        if name not in self.columns:
            self.columns.append(name)
        return f" c{self.columns.index(name)} "


def _check(node: ast.AST, depth: int) -> None:
    if depth > DEEPEST_NESTING:
        raise WorkbenchError(f"A formula may nest at most {DEEPEST_NESTING} operations.")
    calls_function = not isinstance(node, ast.Call) or getattr(node.func, "id", "") in FUNCTIONS
    is_plain = not isinstance(node, ast.Constant) or isinstance(node.value, str | int | float)
    if not (isinstance(node, _ALLOWED) and calls_function and is_plain):
        raise WorkbenchError(
            "A formula may hold only columns, numbers, text, arithmetic, comparisons, "
            "and, or, not, in, if … else and the listed functions."
        )
    for child in ast.iter_child_nodes(node):
        _check(child, depth + 1)


def column_reference(name: str) -> str:
    """How a column is written in a formula."""
    plain = re.fullmatch(_WORD, name) and name.lower() not in _KEYWORDS | set(_CONSTANTS)
    return name if plain else "`" + name.replace("`", "``") + "`"
