"""Cells in, cells out, for no host in particular."""
