"""The worksheet functions: those named after Real Statistics', and our own."""
