"""Recognising values that must not be normalised: JSON, code, markup, paths and links."""

from workbench.table.arrays import Array, Mask, matches

_EXTENSIONS = (
    "aspx?|avi|bak|bat|bin|bmp|cfg|conf|cpp|css|csv|dat|dll|docx?|exe|gif|gz|html?|ini|ipynb|jar"
    "|java|jpe?g|js|json|jsx|log|md|mov|mp[34]|od[st]|parquet|pdf|php|png|pptx?|py|rb|rs|rtf|sh"
    "|sql|svg|tar|tex|tiff?|tmp|toml|tsv|tsx?|txt|wav|webp|xls[mx]?|xml|ya?ml|zip"
)
_LINK = (
    r"\w://|(?i:\bwww\.\w|\b(mailto|urn|doi):\S)|\bdata:\w+/|\w\.[a-z]{2,}/\w|[?&;]\w+=\S",
    r"^\s*([\w-]+\.)+(com|org|net|edu|gov|io)/?\s*$|\b10\.\d{4,}/\S",
)
_PATH = (
    r"^\s*[A-Za-z]:[\\/]|\S\\\S.|(^|\s)(~|\.\.?)/\S|^\s*/[A-Za-z_.]|\s/[\w.-]+/\w",
    rf"^\s*[a-z_.][\w.-]*/([A-Za-z_.][\w .-]*/|\s*$)|[^\s.]\.(?i:{_EXTENSIONS})\s*$",
)
_JSON = (
    r"\{.*\}|^\s*\{\s*[\"']|\"\s*:\s*[\"\[{]",
    r"^\s*\[\s*([\"'\[{\]]|-?\d|true|false|null).*\]\s*$|^\s*\[\]\s*$",
)
_MARKUP = (
    r"</?[A-Za-z][\w:-]*(\s[^<>]*=[^<>]*)?\s*/?>|<!--|<[?!][A-Za-z]|`[^`]+`|\]\(\S+\)",
    r"&lt;/?[A-Za-z].*&gt;",
)
_CODE = (
    r"\w\(\)|\w\([\"']|^\s*[a-z_][\w.]*\([^s].*\)|(\w\(.*\)|\".*\")\s*[{;]\s*$|\{\s*$|^\s*\}",
    r"[\w\s)\]]([=!:+*]=|===|=>|&&|::)[\w\s(\"']|^\s*[A-Za-z_$][\w.\[\]]*\s*=\s*\S|^\s*=\s*\w",
    r"^\s*(def|class|import|from|return|if|for|while|var|let|const)\s.*([:;]\s*$|=|\simport\s)",
    r"(?i:^\s*select\s+(distinct\s+)?[^\s,]+(\s+as\s+\w+)?(\s*,.*)?\s+from\s+[\w\"\[(])",
    r"(?i:^\s*(insert\s+into|delete\s+from|(create|alter|drop)\s+table|update\s+\S+\s+set)\s)",
    r"\s--[a-z]{2}|^\s*#!/|^\s*[a-z]+\s+-[a-zA-Z]{1,4}(\s|$)|\\[A-Za-z]{2}|^\^\S|\*\.[a-z]|/\*",
    r"^\s*[a-z]+\s.*[\"'].*[\"']\s*$|^\s*#(include|define)\s|\s(<-|&lt;-|&amp;&amp;)\s",
    # Separators of fields, as in bar codes and logs, and the colours of a terminal.
    r"\S[\x01\x1c-\x1f]\S|\x1b\[|\S *\t+[^\t]*\S *\t+ *\S",
)
_VERBATIM = "(?s)" + "|".join((*_LINK, *_PATH, *_JSON, *_MARKUP, *_CODE))
_SOURCE_CODE = "(?s)" + "|".join(_CODE)


def is_verbatim(text: Array) -> Mask:
    """Mark the values that are, or hold, something that a program reads letter for letter."""
    return matches(text, _VERBATIM)


def is_source_code(text: Array) -> Mask:
    """Mark the verbatim values in which even the spaces at either end may matter."""
    return matches(text, _SOURCE_CODE)
