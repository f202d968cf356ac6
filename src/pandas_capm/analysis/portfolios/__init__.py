"""Portfolios of fitted assets, cash and the market."""
