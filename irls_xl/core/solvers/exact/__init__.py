"""The exact solver for LAD and quantiles. docs/technical/solver.md explains it."""
