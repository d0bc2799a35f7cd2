"""Scenarios: the base run's system, changed as the scenarios sheet says, and solved again."""
