"""How a file is read. What is left unset is worked out from the file."""

from pydantic import Field

from workbench.declarations import Declared


class ReadOptions(Declared):
    encoding: str | None = Field(None, title="Encoding", description="Such as utf-8 or cp1252.")
    separator: str | None = Field(
        None, title="Separator", description="The character between cells.", max_length=1
    )
