"""Revisions of a project, and the account of what each step changed."""
