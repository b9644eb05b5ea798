"""The window. No other folder imports Qt or pyqtgraph.

`state/` holds the document and its jobs, `shell/` the main window, `workspace/` one project's
layout and menus, and `features/` each subject's panels and dialogs. Text goes on screen through
`widgets/builders.py`, so that Qt never reads it as HTML.

All slow work is a job. A lane is a thread, and a new job supersedes its lane's earlier ones, except
that actions run in order. No single call may hold the interpreter for long, so large text is
decoded and hashed in pieces.

To add a panel or a dialog, decorate it with `@panel` or `@tool` in a module of `features/`,
`panels/` or `dialogs/`. A panel is built when it is first seen. A Prepare panel subclasses one of
`features/base/`.
"""
