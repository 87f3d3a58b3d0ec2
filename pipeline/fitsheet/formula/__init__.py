"""Formula text -> terms over a file's columns. Nothing here evaluates or runs anything."""
