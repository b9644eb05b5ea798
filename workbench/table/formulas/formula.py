"""Parsing a formula. Python's parser reads it; only the nodes listed here are ever evaluated."""

import ast
import re
import warnings
from collections.abc import Mapping

from workbench.errors import WorkbenchError
from workbench.table.formulas.functions import FUNCTIONS
from workbench.wording import quoted

LONGEST_FORMULA = 2_000
DEEPEST_NESTING = 100

_WORD = r"[^\W\d][\w\u0300-\u036f]*"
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
    """A validated syntax tree, in which the names `c0`, `c1`, ... are indexes into `columns`."""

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
            # Strings have no escapes, so that a pattern's backslashes arrive as typed.
            return repr(token["text"][1:-1])
        if token["symbol"]:
            return _SYMBOLS.get(token["symbol"], token["symbol"].strip() or " ")
        if (name := _column_named(token)) is None:
            word = token["word"].lower()
            if word not in _KEYWORDS | _CONSTANTS.keys() | FUNCTIONS.keys():
                raise WorkbenchError(f"There is no function named {quoted(word)}.")
            return _CONSTANTS.get(word, word)
        if name not in self.columns:
            self.columns.append(name)
        return f" c{self.columns.index(name)} "


def _column_named(token: re.Match[str]) -> str | None:
    if token["name"]:
        return token["name"].replace("``", "`")
    word: str | None = token["word"]
    if word is None or word.lower() in _KEYWORDS | _CONSTANTS.keys():
        return None
    return None if token.string[token.end() :].lstrip().startswith("(") else word


def with_columns_renamed(text: str, names: Mapping[str, str]) -> str:
    def rename(token: re.Match[str]) -> str:
        name = _column_named(token)
        return column_reference(names[name]) if name and name in names else token[0]

    return _TOKEN.sub(rename, text)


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
    """Write a column's name for use in a formula, in backticks if it needs them."""
    plain = re.fullmatch(_WORD, name) and name.lower() not in _KEYWORDS | set(_CONSTANTS)
    return name if plain else "`" + name.replace("`", "``") + "`"


def text_literal(text: str) -> str:
    """Write text for use in a formula. Strings have no escapes, so other quotes may be needed."""
    if '"' not in text:
        return f'"{text}"'
    if "'" not in text:
        return f"'{text}'"
    return "(" + """ + '"' + """.join(map(text_literal, text.split('"'))) + ")"
