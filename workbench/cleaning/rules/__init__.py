"""The constraints that a user writes, and the file that holds them."""
