"""Step 4 of reading a file: classified columns to DataFrames."""
