"""Leverage formulas, and the study that derives a cost of capital from peer companies' prices."""
