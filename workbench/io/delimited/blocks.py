"""A workaround for the way Arrow's CSV reader treats line breaks at block boundaries."""

import io


class CsvBlocks(io.RawIOBase):
    """A zero-copy stream whose blocks never separate a CR from its LF.

    Arrow drops an LF that starts a block after a CR, even inside a quoted cell.
    """

    def __init__(self, text: memoryview | bytes) -> None:
        self._rest = memoryview(text)

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> memoryview:
        if size < 0:
            size = len(self._rest)
        elif size > 1 and bytes(self._rest[size - 1 : size + 1]) == b"\r\n":
            size -= 1
        block, self._rest = self._rest[:size], self._rest[size:]
        return block
