"""Learning from hand edits: what they share, and which other cells need the same."""
