"""The Excel add-in: its VBA and ribbon, building and installing it, and what its buttons run."""
