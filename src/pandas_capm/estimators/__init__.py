"""Regression estimators. They apply the decisions of `validation`, but make none themselves."""
