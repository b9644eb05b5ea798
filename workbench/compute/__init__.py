"""Statistics, grouping, sorting, sampling, caching and threads, which every subject uses."""
