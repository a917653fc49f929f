"""Excel for Windows: VBA wrappers call xlwings' COM server, which runs in our Python."""
