"""The Python interface: `fitsheet.fit` and `fitsheet.run`."""
