"""Cross-validation, in which the steps of a history are refitted on each fold."""
