"""The Windows add-in: its VBA sources, its Python server and the check of its requirements."""
