"""Results and drawings -> HTML, PDF, JSON and the terminal. Nothing here computes a statistic."""
