"""What is worked out from a fit: tests, predictions, comparisons, calibration and acceptance."""
