"""Formula and rows -> Design."""
