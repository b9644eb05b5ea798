"""The panels docked around the grid."""
