"""The project file: saving an audit, opening it again, and checking it."""
