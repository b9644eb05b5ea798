"""Word boundaries in any alphabet, for RE2, whose `\\b` knows only ASCII.

Each character is put in a frame of four: an edge, a tag, the character, and the edge again. The
edge is `w` for a word character, a line break for a line break, and otherwise a space. Between two
frames, `\\b`, `\\B`, `^` and `$` then hold exactly where they should between the two characters.
"""

import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench import progress
from workbench.table.arrays import NO_TEXT, Array, Ints, concatenated_bytes, in_slices

CodePoints = NDArray[np.uint32]

# Unicode sets this character aside for a program's own use, so no text holds it.
_TAG = "\ufdd0"
# This byte goes around each replacement. It never occurs in UTF-8.
_MARK = 0xFF
_FRAME = 4


def is_word_character(character: str) -> bool:
    """Whether Unicode counts it as `\\w`: a letter, a mark, a digit, a connector or a joiner."""
    category = unicodedata.category(character)
    return category[0] in "LM" or category in ("Nd", "Nl", "Pc") or character in "\u200c\u200d"


def alphabet_of(text: Array) -> str:
    """Return the non-ASCII characters that occur in the text, in order."""
    present = np.zeros(0x110000, bool)
    for piece in in_slices(text):
        progress.report()
        present[_code_points(piece)] = True
    return "".join(map(chr, np.flatnonzero(present[128:]) + 128))


def framed_atom(atom: str) -> str:
    """A pattern for the frame of whichever character `atom` matches."""
    return f"(?:(?s:.){_TAG}{atom}(?s:.))"


def framed(text: Array, alphabet: str) -> Array:
    edges = np.full(ord(max(alphabet, default="\x7f")) + 1, ord(" "), np.uint32)
    known = [*map(chr, range(128)), *alphabet]
    edges[[ord(character) for character in known if is_word_character(character)]] = ord("w")
    edges[ord("\n")] = ord("\n")
    points = _code_points(text)
    frames = np.full((len(points), _FRAME), ord(_TAG), np.uint32)
    frames[:, 0] = frames[:, 3] = edges[points]
    frames[:, 2] = points
    return _as_text(frames.ravel(), _ends(text) * _FRAME)


def framed_replacement(replacement: str) -> bytes:
    pieces = re.findall(r"\\?.", replacement, re.DOTALL)
    frames = "".join(piece if piece[1:].isdigit() else f"  {piece} " for piece in pieces)
    return bytes([_MARK, *frames.encode(), _MARK])


def unframed(frames: Array) -> Array:
    """Remove the frames, giving back the text with any replacements in it."""
    whole = _without_marks(frames.fill_null(""))
    text = _as_text(_code_points(whole)[2::_FRAME].copy(), _ends(whole) // _FRAME)
    return pc.if_else(frames.is_valid(), text, NO_TEXT)


def _without_marks(frames: Array) -> Array:
    """Remove the marks around replacements.

    A zero-width match inside a frame is at no real place in the text, so its replacement goes too.
    """
    content = np.frombuffer(concatenated_bytes(frames), np.uint8)
    if not len(marks := np.flatnonzero(content == _MARK)):
        return frames
    # Stretches of text alternate with replacements, and each but the last ends with a mark.
    starts = np.append([0], marks + 1)
    characters = np.add.reduceat(content[: marks[-1] + 1] & 0xC0 != 0x80, starts[:-1], dtype=int)
    is_kept = np.ones(len(starts), bool)
    is_kept[1::2] = np.cumsum(characters[::2] - 1) % _FRAME == 0
    kept = np.repeat(is_kept, np.diff(starts, append=len(content)))
    kept[marks] = False
    ends = np.cumsum(np.asarray(pc.binary_length(frames), np.int64))
    return _from_bytes(content[kept].tobytes(), ends - np.searchsorted(np.flatnonzero(~kept), ends))


def _code_points(text: Array) -> CodePoints:
    return np.frombuffer(str(concatenated_bytes(text), "utf-8").encode("utf-32-le"), np.uint32)


def _ends(text: Array) -> Ints:
    return np.cumsum(np.asarray(pc.utf8_length(text), np.int64))


def _as_text(points: CodePoints, ends: Ints) -> Array:
    content = str(points.data, "utf-32-le").encode()
    starts = np.flatnonzero(np.frombuffer(content + b" ", np.uint8) & 0xC0 != 0x80)
    return _from_bytes(content, starts[ends])


def _from_bytes(content: bytes, ends: Ints) -> Array:
    offsets = np.append([0], ends).astype(np.int32)
    return pa.StringArray.from_buffers(len(ends), pa.py_buffer(offsets), pa.py_buffer(content))
