"""Plain values that describe text, tables and charts for both screen and page."""
