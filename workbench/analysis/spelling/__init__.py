"""Finding the values of a column that are other spellings of one thing."""
