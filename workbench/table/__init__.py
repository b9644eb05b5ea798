"""Immutable tables, and what their values mean.

Removing rows shares one selection among the columns, and a few edits are kept beside the shared
storage. Typed sources and computed columns keep their Arrow type. A source row's id is its number,
from 1, and a new column's id derives from its step and its name.
"""
