"""Plots on matplotlib Axes.

matplotlib is an optional dependency (the extra `plot`), so it is imported only inside functions.
"""
