"""The contents of the sheets that a run writes."""
