"""What can be computed for a model: partitions, samples, feature scores and components."""
