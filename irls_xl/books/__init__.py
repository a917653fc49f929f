"""Writes the workbooks. Every formula is live, and is stored with its value for plain viewers."""
