"""Numerical kernels on arrays, with no pandas.

Formulas are written once, in NumPy, over all assets or windows at a time. Only accumulation loops
have a second version for numba, beside the NumPy one. `backend.py` chooses between the two.
"""
