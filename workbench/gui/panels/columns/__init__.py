"""The Columns panel: a list of columns, and the pages about one of them."""
