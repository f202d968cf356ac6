"""Tables, tests and forecasts that are computed from samples and fit results."""
