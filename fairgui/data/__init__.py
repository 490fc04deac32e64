"""Reading a file, cleaning its columns and giving them their roles."""
