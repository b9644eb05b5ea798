"""Knowledge of what a column holds: word lists, known ranges, domains and personal data.

A column gets a semantic type if at least 60% of its cells are valid and chance does not explain
that. Its name only tips the balance, except that plain digits need one such as `zip` or `phone`.
"""
