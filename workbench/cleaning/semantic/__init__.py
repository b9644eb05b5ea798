"""Knowledge of what a column holds: word lists, known ranges, domains and personal data."""
