"""Aswath Damodaran's published examples, computed by a study that has no prices."""

import pandas as pd
import pytest

import pandas_capm as capm
from tests.support.peers import build_supplied_peers

AS_OF = "2024-12-31"


@pytest.mark.parametrize("options", [{}, {"unlever": "none"}])
def test_cost_of_equity_in_dollars_and_in_another_currency(options):
    rates = {"rf_annual": 0.04, "premium": 0.0482 + 0.0767}
    inflation = {"inflation": 0.02, "target_inflation": 0.08}
    study = capm.study(build_supplied_peers([0.704]), as_of=AS_OF, **rates, **inflation, **options)
    assert study.cost_of_equity == pytest.approx(0.1279, abs=5e-5)
    assert study.summary()["value"].iloc[-1] == pytest.approx(0.1943, abs=5e-5)


def test_disney_is_unlevered_at_its_mean_debt_to_equity():
    rows = {"asset": "DIS", "debt": [20, 35], "equity": 100, "tax": 0.373, "beta_override": 1.01}
    peers = pd.DataFrame(rows).assign(date=["2023-12-31", "2024-12-31"])
    assert capm.study(peers, as_of=AS_OF).unlevered == pytest.approx(0.8615, abs=5e-5)


@pytest.mark.parametrize("debt_rate", [{"cost_of_debt": 0.052913}, {"credit_spread": 0.013413}])
@pytest.mark.parametrize("is_selected", [False, True])
def test_wacc_of_the_advertising_industry(debt_rate, is_selected):
    equity_beta, equity = 1.210507, 0.713266
    peers = build_supplied_peers(
        [2 if is_selected else equity_beta], debt=1 - equity, equity=equity
    )
    selected_beta = equity_beta / (1 + 0.75 * (1 - equity) / equity) if is_selected else None
    rates = {"rf_annual": 0.0395, "premium": 0.0446, **debt_rate}
    study = capm.study(peers, as_of=AS_OF, selected_beta=selected_beta, **rates)
    assert study.wacc == pytest.approx(0.078061, abs=5e-7)
