"""The panels that show what a step would do to values, each with the study that it draws."""
