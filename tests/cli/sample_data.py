"""The simulated daily returns that the `data_directory` fixture writes to files."""

from tests.support.data import simulate_rates, simulate_returns

RETURNS, MARKET = simulate_returns(600)
RF = simulate_rates(MARKET)
