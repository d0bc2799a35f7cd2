"""Option types. Every module here that has a list named OPTIONS is found by the registry."""
