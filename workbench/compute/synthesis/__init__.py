"""Programming by example: finding the simplest formula that gives the results a user typed."""
