"""Bytes -> Dataset, in four steps: decode, locate the table, convert cells, select rows."""
