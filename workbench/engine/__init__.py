"""What a step, a check and a finding are, their registries, and the scanner."""
