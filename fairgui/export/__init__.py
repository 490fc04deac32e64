"""Writing documents and results to files."""
