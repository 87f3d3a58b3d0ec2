"""YAML -> frozen, validated specs."""
