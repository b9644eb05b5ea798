"""Dialogs. None blocks: each is opened, and acts when it is accepted."""
