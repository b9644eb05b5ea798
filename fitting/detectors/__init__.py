"""A module per detector, named as its scorer is, whose `DETECTOR` says how to fit it."""
