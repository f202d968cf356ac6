import pytest

from pandas_capm.kernels import backend


# Hypothesis does not allow fixtures of function scope, but a class-scoped one is also set up anew
# for each test that is outside a class.
@pytest.fixture(params=["numpy", "numba"], scope="class")
def each_backend(request):
    """Run the test once with each version of the accumulation loops."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(backend, "requested_backend", request.param)
        yield
