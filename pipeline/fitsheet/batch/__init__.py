"""Running a config over its files: discover, compare, execute, publish and index."""
