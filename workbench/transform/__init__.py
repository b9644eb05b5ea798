"""Steps that users choose in order to edit, derive, reshape, join and mask."""
