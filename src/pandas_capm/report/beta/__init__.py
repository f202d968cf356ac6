"""The beta report, which `Fit.to_excel` and `capm report` write."""
