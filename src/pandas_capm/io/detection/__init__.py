"""Step 2 of reading a file: sheets to tables. `search.detect_tables` is the entry point."""
