"""Arrays in, frozen results out. Nothing here knows about cells."""
