"""Design -> Fit, and the cross-check of each fit against statsmodels."""
