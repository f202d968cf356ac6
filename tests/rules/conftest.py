import pytest

from pandas_capm.kernels import backend
from tests.support.cases import CASE_COUNT, QUICK_CASE_COUNT

SEEDS = [
    seed if seed < QUICK_CASE_COUNT else pytest.param(seed, marks=pytest.mark.slow)
    for seed in range(CASE_COUNT)
]


@pytest.fixture(params=SEEDS)
def seed(request, monkeypatch):
    """The seed of one random case. Every fourth case uses the NumPy kernels; the rest use numba."""
    uses_numpy = request.param % 4 == 0
    monkeypatch.setattr(backend, "requested_backend", "numpy" if uses_numpy else "numba")
    return request.param
