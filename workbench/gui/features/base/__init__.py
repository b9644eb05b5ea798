"""The frames that the panels and dialogs of subjects are built on."""
