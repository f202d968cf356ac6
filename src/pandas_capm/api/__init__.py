"""The public classes and functions: the accessor, panels, and their result types.

Each method imports its analysis module on first use, which keeps the package's import time low.
"""
