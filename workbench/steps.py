"""Every step, as a class: `project.apply(steps.Trim(columns=["city"]))`.

`dir(steps)` lists them, with those of installed extensions, and `help(steps.Trim)` explains one.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workbench.engine.step import Step


def __getattr__(name: str) -> type[Step] | list[str]:
    if name == "__all__":
        return __dir__()
    if name.startswith("_") or name not in (steps := _by_name()):
        raise AttributeError(f"There is no step named {name}.", name=name)
    from workbench.engine.step_help import plain_signature

    # Building the model would otherwise replace the signature later.
    steps[name].model_rebuild()
    steps[name].__signature__ = plain_signature(steps[name])
    return steps[name]


def __dir__() -> list[str]:
    return sorted(_by_name())


def _by_name() -> dict[str, type[Step]]:
    # Imported here, so that `import workbench` stays quick.
    from workbench.engine.step import STEPS

    # Ours are registered first, and keep their names.
    return {step.__name__: step for step in reversed(list(STEPS.values()))}
