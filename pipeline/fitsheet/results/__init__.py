"""The frozen types that stages hand on."""
