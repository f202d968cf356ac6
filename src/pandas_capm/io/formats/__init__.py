"""Step 1 of reading a file: bytes to sheets."""
