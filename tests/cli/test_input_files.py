"""Tests of encodings, archives and invalid files in each command."""

import gzip
import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import pandas_capm
from pandas_capm import example_file
from tests.cli.sample_data import RETURNS
from tests.support.data import assert_close
from tests.support.programs import run_capm

pytestmark = pytest.mark.usefixtures("data_directory")

JSON_FLAGS = ("--format=json", "--force")
EVENTS = f"asset,date\ns0,{RETURNS.index[400]:%Y-%m-%d}\n"


def run_beta(*arguments):
    result = run_capm("beta", *arguments, "--format=json")
    assert result.exit_code == 0, result.stderr
    return {row["asset"]: row["beta"] for row in json.loads(result.stdout)}


def test_packed_files_give_the_same_beta():
    expected = run_beta("s0.csv", "--market", "index.csv")
    Path("s0.csv.gz").write_bytes(gzip.compress(Path("s0.csv").read_bytes()))
    pd.read_csv("index.csv").to_parquet("index.parquet")
    with zipfile.ZipFile("all.zip", "w") as archive:
        archive.write("s0.csv")
        archive.write("index.parquet")
    for asset, market in [
        ("s0.csv.gz", "index.parquet"),
        ("all.zip/s0.csv", "all.zip/index.parquet"),
    ]:
        assert run_beta(asset, "--market", market) == pytest.approx(expected)


def test_encoding_is_reported_and_can_be_set():
    RETURNS[["s0", "s1"]].set_axis(["ČEZ", "market"], axis=1).to_csv("a.csv", encoding="cp1250")
    assert "(guessed)" in run_capm("beta", "a.csv", "--format=csv").stderr
    assert "(guessed)" in run_capm("inspect", "a.csv").stdout
    assert list(run_beta("a.csv", "--encoding", "cp1250")) == ["ČEZ"]
    assert "ČEZ" in run_capm("inspect", "a.csv", "--encoding", "cp1250").stdout
    assert "omit --encoding" in run_capm("beta", "a.csv", "--encoding", "utf-8").stderr


def test_encoding_applies_to_the_peers_and_the_prices():
    for name in ("peers.csv", "peer_prices.csv"):
        text = example_file(name).read_text().replace("ALDER", "ปตท").replace("GBP", "USD")
        Path(name).write_text(text, encoding="cp874")
    files = "peers.csv", "peer_prices.csv", "--market", example_file("INDEX.csv")
    result = run_capm("study", *files, "--encoding=cp874", "--currency=USD", *JSON_FLAGS)
    assert json.loads(result.stdout)["peers"][0]["asset"] == "ปตท"
    assert result.stderr.count("encoding cp874") == 3

    prices = pandas_capm.read_prices("peer_prices.csv", encoding="cp874")
    market = pandas_capm.read_prices(example_file("INDEX.csv"))
    with Path("peers.csv").open("rb") as file:
        study = pandas_capm.study(file, prices, market, currency="USD", encoding="cp874")
    assert_close(study.beta, json.loads(result.stdout)["beta"]["value"])


@pytest.mark.parametrize("text", [f"```csv\n{EVENTS}```\n", f"{EVENTS}Total,\n"])
def test_code_fence_and_summary_row_are_not_events(text):
    Path("events.csv").write_text(text)
    result = run_capm("events", "events.csv", "s0.csv", "--market", "index.csv", *JSON_FLAGS)
    assert len(json.loads(result.stdout)) == 1
    assert ("'Total'" in result.stderr) == ("Total" in text)


def test_peers_are_read_from_markdown_and_from_parquet():
    peers = pd.DataFrame({"asset": ["s0", "s1"], "debt": [10, 20], "equity": [90, 70], "tax": 0.25})
    peers.to_parquet("peers.parquet")
    lines = peers.to_csv(sep="|", index=False).splitlines()
    lines.insert(1, "---|---:|---:|---:")
    Path("peers.txt").write_text("\n".join(["```", *(f"|{line}|" for line in lines), "```"]))
    for name in ("peers.parquet", "peers.txt"):
        result = run_capm("study", name, "s0.csv", "s1.csv", "--market", "index.csv", *JSON_FLAGS)
        ratios = [peer["debt_to_equity"] for peer in json.loads(result.stdout)["peers"]]
        assert_close(ratios, [1 / 9, 2 / 7])


@pytest.mark.parametrize("command", ["beta", "inspect", "study", "events"])
@pytest.mark.parametrize("address", ["~$a.xlsx", "~no_such_user/a.csv", ".", "s0.csv::A900:C999"])
def test_invalid_file_gives_one_error_line(command, address):
    result = run_capm(command, address)
    assert result.exit_code == 1
    assert result.stderr.startswith("Error: ")


@pytest.mark.parametrize(("equity", "peer_count"), [(160, 2), (120, 3)])
def test_total_row_with_prices_is_a_peer_unless_it_is_the_sum(equity, peer_count):
    Path("Total.csv").write_bytes(Path("s2.csv").read_bytes())
    Path("peers.csv").write_text(
        f"asset,debt,equity,tax\ns0,10,90,0.2\ns1,20,70,0.2\nTotal,30,{equity},0.2\n"
    )
    files = "peers.csv", "s0.csv", "s1.csv", "Total.csv", "--market", "index.csv"
    result = run_capm("study", *files, *JSON_FLAGS)
    assert len(json.loads(result.stdout)["peers"]) == peer_count
