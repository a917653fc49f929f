"""Standard errors, tests and ranges. docs/technical/equations.md has their equations."""
