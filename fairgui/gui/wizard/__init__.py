"""The import wizard, which turns answers into a plan."""
