"""Results as documents: all wording, tables and charts."""
