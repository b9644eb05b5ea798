"""Recipes: a project's steps as readable JSON, to replay on this file or another."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench import progress
from workbench.analysis.rules import Rule, parse_rule
from workbench.errors import WorkbenchError
from workbench.files.documents import read_document, write_document
from workbench.files.options import ReadOptions
from workbench.files.source import Source
from workbench.history.editing import with_step
from workbench.history.history import Draft, History
from workbench.history.privacy import redacted
from workbench.history.revision import Revision
from workbench.steps.catalogue import parse_step
from workbench.steps.step import Learned, Step

RECIPE_FORMAT = 1


@dataclass(frozen=True)
class RecipeStep:
    step: Step
    learned: Learned | None = None
    reason: str = ""


@dataclass(frozen=True)
class Recipe:
    steps: tuple[RecipeStep, ...]
    rules: tuple[Rule, ...] = ()
    reading: ReadOptions = ReadOptions()
    # Of the file that it was made on. None in a recipe written by hand, which is taken at its word.
    source_sha256: str | None = None
    # How many rows that file gave. Read another way, its row ids would mean other records.
    source_rows: int | None = None

    @classmethod
    def of(cls, source: Source, revision: Revision) -> Recipe:
        revision = redacted(source.table, revision)
        steps = tuple(RecipeStep(e.step, e.learned or None, e.reason) for e in revision.steps)
        return cls(steps, revision.rules, source.options, source.sha256, len(source.table))

    @classmethod
    def read(cls, path: Path) -> Recipe:
        document = read_document(path, "steps", RECIPE_FORMAT)
        try:
            return cls(
                steps=tuple(map(_parse_recipe_step, document["steps"])),
                rules=tuple(map(parse_rule, document.get("rules", []))),
                reading=ReadOptions.from_parameters(document.get("reading", {})),
                source_sha256=document.get("source_sha256"),
                source_rows=document.get("source_rows"),
            )
        except (WorkbenchError, TypeError) as error:
            raise WorkbenchError(f"{path.name} is not a valid recipe. {error}") from error

    def write(self, path: Path) -> None:
        steps = [
            item.step.to_json()
            | ({"learned": item.learned} if item.learned else {})
            | ({"reason": item.reason} if item.reason else {})
            for item in self.steps
        ]
        write_document(
            path,
            {
                "format": RECIPE_FORMAT,
                "source_sha256": self.source_sha256,
                "source_rows": self.source_rows,
                "reading": self.reading.model_dump(mode="json", exclude_none=True),
                "rules": [rule.to_json() for rule in self.rules],
                "steps": steps,
            },
        )

    def replay(self, history: History, source: Source, refit: bool) -> tuple[Draft, list[str]]:
        """The draft, and a sentence for each step that was left out."""
        same_file = self.source_sha256 is None or self._was_made_on(source)
        draft, skipped = history.draft(), []
        for number, item in enumerate(progress.track(self.steps), start=1):
            if item.step.replay_reach() == "file" and not same_file:
                skipped.append(
                    f"Skipped step {number} ({item.step.describe()}): "
                    "it names rows of another table."
                )
                continue
            try:
                draft = with_step(
                    history, draft, item.step, item.reason, None if refit else item.learned
                )
            except WorkbenchError as error:
                raise WorkbenchError(f"Step {number} of the recipe cannot run. {error}") from error
        return draft, skipped

    def _was_made_on(self, source: Source) -> bool:
        parts = ("member", "sheets", "cell_range")
        same_part = all(getattr(self.reading, p) == getattr(source.asked, p) for p in parts)
        same_bytes = self.source_sha256 == source.sha256 != ""
        return same_bytes and same_part and self.source_rows == len(source.table)


def _parse_recipe_step(item: Any) -> RecipeStep:
    if not isinstance(item, dict):
        return RecipeStep(parse_step(item))
    parameters = dict(item)
    learned, reason = parameters.pop("learned", None), parameters.pop("reason", "")
    return RecipeStep(parse_step(parameters), learned, str(reason))
