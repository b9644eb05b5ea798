"""The panels and dialogs of each subject. They declare themselves."""
