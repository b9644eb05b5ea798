"""The subcommands of `workbench`."""

# The exit statuses other than 0.
FAILED, BAD_INPUT = 1, 2
