"""The analyses that answer objections to a gap: other factors, other cut-offs, other times."""
