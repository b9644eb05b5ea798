"""What stands between a table and a model, and the steps that clear the way."""
