"""Replaying recipes, and handing them to Python."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.history.private_columns import hides_values
from workbench.io.atomic_write import replacing, require_ending
from workbench.project.base import PathName
from workbench.project.exporting import Exporting
from workbench.recipes.recipe import Recipe, RecipeLike
from workbench.recipes.replay import Replay, replayed
from workbench.recipes.script import script_of

if TYPE_CHECKING:
    from workbench.project.transformer import RecipeTransformer


class Replaying(Exporting):
    def save_script(self, path: PathName) -> None:
        """Write the recipe as a Python script."""
        require_ending(Path(path), ".py")
        with replacing(self._destination(path)) as file:
            file.write(script_of(self.recipe()).encode())

    def transformer(self, refit: bool = True) -> RecipeTransformer:
        """The steps as a scikit-learn transformer."""
        from workbench.project.transformer import RecipeTransformer

        recipe = self.recipe(whole=not hides_values(self.history.current))
        return RecipeTransformer(recipe.to_json(), refit)

    def replay(
        self, recipe: RecipeLike, refit: bool = False, columns: Mapping[str, str] | None = None
    ) -> list[str]:
        """Run a recipe as one action. `columns` gives this table's name for each column that the
        recipe calls otherwise. Returns sentences on what was skipped, and on what was new."""
        return self.keep_replay(self.preview_replay(recipe, refit, columns))

    def preview_replay(
        self, recipe: RecipeLike, refit: bool = False, columns: Mapping[str, str] | None = None
    ) -> Replay:
        return replayed(Recipe.given(recipe), self.history, self.source, refit, columns or {})

    def keep_replay(self, replay: Replay) -> list[str]:
        base = replay.draft.base
        rules = [*base.rules, *(rule for rule in replay.recipe.rules if rule not in base.rules)]
        verdicts = list(dict.fromkeys([*base.verdicts, *replay.verdicts]))
        self.history.commit(replay.draft, replay.label, rules=rules, verdicts=verdicts)
        return list(replay.draft.notes)
