"""Generators of the reference pages, and the Sphinx extension of the site."""
