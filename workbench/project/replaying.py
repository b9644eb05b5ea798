"""Recipes."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from workbench.history.recipe import Recipe
from workbench.wording import counted

if TYPE_CHECKING:
    pass

from workbench.project.base import PathName
from workbench.project.exporting import Exporting


class Replaying(Exporting):
    def replay(self, recipe: Recipe | PathName, refit: bool = False) -> list[str]:
        """Run a recipe as one action. Returns a sentence for each step that was left out."""
        recipe = recipe if isinstance(recipe, Recipe) else Recipe.read(Path(recipe))
        draft, skipped = recipe.replay(self.history, self.source, refit)
        rules = tuple(dict.fromkeys([*self.rules, *recipe.rules]))
        label = f"Replayed a recipe of {counted(len(recipe.steps), 'step')}"
        self.history.commit(draft, label, rules=rules)
        return skipped
