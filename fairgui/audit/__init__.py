"""The plan, and the runner that turns a table and a plan into results."""
