"""Fits -> charts, and charts -> drawings through matplotlib."""
