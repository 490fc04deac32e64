"""Ways to narrow a gap, and measuring what they changed."""
