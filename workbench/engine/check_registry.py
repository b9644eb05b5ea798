from workbench.engine.check import all_checks

__all__ = ["all_checks"]
