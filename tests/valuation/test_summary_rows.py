"""Rows such as "Peer average" are not peers, and companies with similar names are."""

import pandas as pd
import pytest

import pandas_capm as capm
from tests.support.engines import ENGINE_PARAMETERS, evaluate_calls
from tests.support.peers import simulate_peer_group

HEADINGS = ["asset", "debt", "cash", "equity", "tax", "include", "beta_override"]
EQUITY_AND_BETA_BY_PEER = {"A": (100, 0.8), "B": (200, 1.0), "C": (600, 1.5)}
# The names of the rows that have each equity and beta.
SUMMARY_NAMES = {
    (300, 1.1): ["Peer average", "Avg."],
    (200, 1.0): ["Median", "Max - US peers"],
    (400, 1.25): ["Upper quartile", "75th percentile", "Median (ex. A)"],
    (265, 0.36): ["Std. dev."],
    (900, 1.1): ["Grand total"],
    (600, 1.5): ["High"],
    (100, 0.8): ["MIN"],
    (None, 0.8): ["Low"],
}
COMPANY_NAMES = {
    (350, 1.0): ["LOW", "Total", "High Liner Foods"],
    (700, 1.5): ["MAX"],
    (350, 1.1): ["AVG"],
    (200, 1.0): ["Median Technologies"],
}
CASES = [
    (name, *figures, names_by_figures is SUMMARY_NAMES)
    for names_by_figures in (SUMMARY_NAMES, COMPANY_NAMES)
    for figures, names in names_by_figures.items()
    for name in names
]


def build_rows(*extra_rows):
    rows = [*((name, *figures) for name, figures in EQUITY_AND_BETA_BY_PEER.items()), *extra_rows]
    return [[name, 50, 10, equity, 0.25, 1, beta] for name, equity, beta in rows]


def list_peers(rows, **options):
    study = capm.study(pd.DataFrame(rows, columns=HEADINGS), as_of="2024-12-31", **options)
    return study.peers.index.tolist()


@pytest.mark.parametrize(("name", "equity", "beta", "is_summary"), CASES)
def test_only_a_statistic_is_omitted(name, equity, beta, is_summary):
    assert (name not in list_peers(build_rows((name, equity, beta)))) == is_summary


@pytest.mark.parametrize("engine", ENGINE_PARAMETERS)
def test_workbook_rejects_the_rows_that_a_study_omits(engine, tmp_path):
    calls = [
        ("ZCAPM_CHECK_PEER_INPUTS", [build_rows(case[:3]), "INDEX", 0.25, True]) for case in CASES
    ]
    for case, rows in zip(CASES, evaluate_calls(engine, calls, tmp_path), strict=True):
        assert ["statistic" in (row[0] or "") for row in rows] == [False] * 3 + [case[3]], case


def test_real_ticker_counts_toward_the_extremes():
    rows = build_rows(("LOW", 900, 1.6), ("High", 900, 1.6))
    assert list_peers(rows) == ["A", "B", "C", "LOW"]


def test_without_equity_only_an_extreme_beta_is_a_statistic():
    rows = build_rows(("LOW", None, 1.0), ("Max", None, 1.5))
    assert list_peers(rows, unlever="none") == ["A", "B", "C", "LOW"]


def test_ticker_with_prices_is_a_peer_even_if_it_repeats_other_figures():
    peers, prices, index_prices = simulate_peer_group(peer_count=3, day_count=540)
    peers.loc["s2"] = peers.loc["s0"]
    names = {"s2": "LOW"}
    study = capm.study(peers.rename(names), prices.rename(columns=names), index_prices)
    assert study.peers["included"]["LOW"]


def write_company_table(output_directory, last_line):
    path = output_directory / "peers.csv"
    lines = ["Project", "", "Company,Ticker,Debt,Market cap,Tax,Supplied beta"]
    lines += [
        f"{name} Inc,{name},50,{equity},25%,{beta}"
        for name, (equity, beta) in EQUITY_AND_BETA_BY_PEER.items()
    ]
    path.write_text("\n".join([*lines, last_line]))
    return path


def test_total_under_company_needs_no_ticker(tmp_path):
    study = capm.study(write_company_table(tmp_path, "Total,,150,900,,"), as_of="2024-12-31")
    assert study.peers.index.tolist() == ["A", "B", "C"]
    assert "not used: 'Total'" in study.assumptions["Peers table"]


@pytest.mark.parametrize("company", ["Total", "Delta"])
def test_error_quotes_the_row_without_a_ticker(company, tmp_path):
    path = write_company_table(tmp_path, f"{company},,70,350,25%,")
    with pytest.raises(capm.CapmError, match=rf"in the row after 'C' \({company}, 70, 350, 25%\)"):
        capm.study(path, as_of="2024-12-31")
