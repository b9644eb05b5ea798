"""Several files packed into one run of bytes, which a project stores and hashes like one file."""

import itertools
import json
from collections.abc import Mapping


def bundled(mark: bytes, files: Mapping[str, bytes]) -> bytes:
    """`mark` is the first line, by which a reader knows the bundle."""
    sizes = json.dumps({name: len(data) for name, data in files.items()})
    return b"".join([mark, b"\n", sizes.encode(), b"\n", *files.values()])


def unbundled(data: bytes) -> dict[str, memoryview]:
    start = data.index(b"\n") + 1
    end = data.index(b"\n", start) + 1
    sizes = json.loads(data[start:end])
    spans = itertools.pairwise(itertools.accumulate(sizes.values(), initial=end))
    return {name: memoryview(data)[a:b] for name, (a, b) in zip(sizes, spans, strict=True)}
