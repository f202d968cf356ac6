"""The definitions of the worksheet functions, with one module for each family."""
