"""The exact normal-equation core: arrays in, arrays out. docs/methods.md explains the design."""
