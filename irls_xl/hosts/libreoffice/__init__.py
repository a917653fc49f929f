"""LibreOffice Calc: a shim in LibreOffice's own Python pipes each call to a worker in ours."""
