"""Reading the sheets that the user types on."""
