"""Finding and mending errors. Each subject holds its algorithms, checks, steps and previews."""
