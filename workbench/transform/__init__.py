"""Steps that edit, derive, reshape, join and mask, at the wish of the user."""
