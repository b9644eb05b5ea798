"""Revisions of a project, and the account of what each step changed.

Each action makes a `Revision`, and revisions form a tree. A preview is a `Draft`, and committing it
keeps that very result. Past tables are kept up to a third of the source's size (at least 64 MB),
and are otherwise worked out again. Once there is a split, `run_step` hands `fit` the training rows
only, and refuses any result that moves a row to the other part.

A step declares what other code needs to know of it, such as the columns that it `reads` and its
`column_use`. What it learns is plain JSON, which is stored and shown but never looked into. All
that learns from the user's decisions is derived from the history, and so is undone and saved with
it.
"""
