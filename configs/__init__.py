"""The examples that `fitsheet init` copies, one folder each."""
