"""The project, which the window, the command line and the Python API all drive.

`Project` holds the source, the history and three parts, which the window calls directly: a
`Checker`, an `Exporter` and a `ProjectFile`.
"""
