"""What is missing, and ways to estimate it."""
