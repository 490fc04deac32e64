"""Errors, background jobs, files and resources: what every other layer needs."""
