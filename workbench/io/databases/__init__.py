"""Tables and queries of SQLite files and PostgreSQL servers."""
