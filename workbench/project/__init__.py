"""The project, which the window, the command line and the Python API all drive."""
