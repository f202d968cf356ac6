"""Step 3 of reading a file: tables to classified columns. `columns` lists the rules in order."""
