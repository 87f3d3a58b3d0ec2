"""Checking a PDF against what it carries. This shows consistency, not authorship."""
