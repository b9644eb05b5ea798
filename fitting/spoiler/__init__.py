"""The spoiler, which plants errors of many kinds, so that their places are known."""
