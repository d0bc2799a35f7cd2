"""Arrays in, arrays out: nothing here knows of cells, names or option codes."""
