"""Likelihoods of discrete choice, and what is read off their estimates. Cases are the last axis of every array."""
