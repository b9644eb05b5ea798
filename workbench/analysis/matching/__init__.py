"""Finding the rows that record the same thing. `records.match_records` is the way in."""
