"""The panels that take a clean table to a model: split, balance, features and reduction."""
