"""From a table of counts to rates, gaps, tests and findings."""
