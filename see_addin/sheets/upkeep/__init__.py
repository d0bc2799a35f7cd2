"""Telling our earlier output from the user's work, replacing it, and showing when it is out of date."""
