"""Tests of finding the tables on a sheet, their dates and their headers."""

import datetime as dt
import random

import pandas as pd
import pytest

from pandas_capm import read_prices
from tests.support.sample_files import (
    INDEX,
    PRICES,
    STATISTICS_ROWS,
    assert_frame_values,
    build_close_rows,
    build_titled_rows,
    place_side_by_side,
    to_long_rows,
    to_rows,
    write_csv,
    write_workbook,
)

LAYOUTS = {
    "side by side": place_side_by_side(*map(build_titled_rows, PRICES)),
    "adjacent": place_side_by_side(*map(build_titled_rows, PRICES), gap=0),
    "stacked": [row for name in PRICES for row in [*build_titled_rows(name), []]],
    "stacked with statistics": [
        row for name in PRICES for row in build_titled_rows(name) + STATISTICS_ROWS
    ],
    "two by two": place_side_by_side(build_titled_rows("AAA"), build_titled_rows("BBB"))
    + place_side_by_side(build_titled_rows("CCC"), build_titled_rows("DDD")),
    "titles and no header": [
        row for name in PRICES for row in [[name], *build_close_rows(name)[1:]]
    ],
    "a header in place of a title": [row for name in PRICES for row in to_rows(PRICES[name])],
    "labelled titles": place_side_by_side(
        *([["Ticker", name], ["Currency", "USD"], [], *build_close_rows(name)] for name in PRICES)
    ),
    "prices before their dates": place_side_by_side(
        *([row[::-1] for row in to_rows(PRICES[name])] for name in PRICES), gap=0
    ),
    "indented": [[], ["A note"], *([None, None, *row] for row in to_rows(PRICES))],
    "statistics on the right": place_side_by_side(to_rows(PRICES), STATISTICS_ROWS),
    "statistics adjacent": place_side_by_side(to_rows(PRICES), STATISTICS_ROWS, gap=0),
    "statistics below": [*to_rows(PRICES), ["Average", 1.5, 2.5, 3.5, 4.5], *STATISTICS_ROWS],
    "statistics under the header": [to_rows(PRICES)[0], ["Mean", 1.5, 2.5], *to_rows(PRICES)[1:]],
    "betas above the names": [[None, 1.21, 0.87, 1.05, 0.5], *to_rows(PRICES)],
    "a currency row": [to_rows(PRICES)[0], ["Currency", "U$", "E", "£", "Y"], *to_rows(PRICES)[1:]],
    "a header on each page": to_rows(PRICES[:30]) + to_rows(PRICES[30:]),
    "a spacer between assets": [
        [*row[:2], None, *row[2:4], None, row[4]] for row in to_rows(PRICES)
    ],
    "row numbers first": [[index or "No", *row] for index, row in enumerate(to_rows(PRICES))],
    "an adjacent copy": place_side_by_side(to_rows(PRICES), to_rows(PRICES[10:40].round(2))),
    "dates along a row": [list(row) for row in zip(*to_rows(PRICES), strict=True)],
    "a settlement date": [
        [row[0], 7, row[0] + dt.timedelta(2), *row[1:]]
        if index
        else ["Date", "Trades", "Settlement date", *row[1:]]
        for index, row in enumerate(to_rows(PRICES))
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_prices(layout, write_table):
    assert_frame_values(read_prices(write_table(LAYOUTS[layout])), PRICES)


@pytest.mark.parametrize("seed", range(25))
def test_randomly_placed_tables_are_all_found(seed, tmp_path):
    generator = random.Random(seed)
    sheets, expected = {}, {}
    for name in PRICES:
        expected[name] = PRICES[name].iloc[generator.randrange(20) : 60 - generator.randrange(20)]
        prices = expected[name][:: generator.choice([1, -1])]
        if generator.random() < 0.5:
            rows = to_rows(prices)
        else:
            rows = to_rows(prices, "Date", "Close", title=name)
        blank_rows = [[] for _ in range(generator.randrange(3))]
        rows = blank_rows + rows
        if generator.randrange(2):
            rows += [[], *STATISTICS_ROWS]
        sheet_name = f"Sheet{generator.randrange(2)}"
        sheet = sheets.get(sheet_name, [])
        if sheet and generator.random() < 0.5:
            sheets[sheet_name] = place_side_by_side(sheet, rows, gap=generator.randrange(1, 3))
        else:
            sheets[sheet_name] = sheet + rows
    actual = read_prices(write_workbook(tmp_path / "book.xlsx", sheets))
    assert_frame_values(actual[list(PRICES)], pd.DataFrame(expected))
    assert actual.shape[1] == 4


def test_adjacent_tables_keep_their_own_dates(write_table):
    stock, index = PRICES["AAA"].drop(PRICES.index[[5, 20]]), INDEX.drop(INDEX.index[9])
    for heading in ("Date", "Date2", "Index date", None):
        rows = place_side_by_side(to_rows(stock), to_rows(index, heading, "MKT"), gap=0)
        assert_frame_values(
            read_prices(write_table(rows)), pd.concat([stock, index], axis=1, sort=True)
        )


def test_day_and_month_swapped_by_excel_are_restored(tmp_path):
    def paste_in_wrong_locale(date):
        return (
            date.replace(month=date.day, day=date.month) if date.day <= 12 else f"{date:%d/%m/%Y}"
        )

    header, *rows = to_rows(PRICES)
    sheets = {"Data": [header, *([paste_in_wrong_locale(date), *values] for date, *values in rows)]}
    assert_frame_values(read_prices(write_workbook(tmp_path / "a.xlsx", sheets)), PRICES)


def test_day_month_and_year_columns_are_combined(tmp_path):
    rows = [[date.day, date.month, date.year, price] for date, price in PRICES["AAA"].items()]
    path = write_csv(tmp_path / "parts.csv", [["Day", "Month", "Year", "AAA"], *rows])
    assert_frame_values(read_prices(path), PRICES["AAA"])


def test_undated_table_above_the_history_is_ignored(tmp_path):
    above = [["Price", "Volume", "%Volume"], ["50 - 55", 1e8, 0.2], ["55 - 60", 2e8, 0.3], []]
    asset_data = pd.DataFrame({"Close": PRICES["AAA"], "Net": PRICES["AAA"].diff()})
    path = write_workbook(
        tmp_path / "AAA.xlsx", {"Sheet1": above + to_rows(asset_data, "Exchange Date", *asset_data)}
    )
    assert_frame_values(read_prices(path), PRICES["AAA"])


@pytest.mark.parametrize(
    "headings", [("Instrument", "Date", "Price Close"), ("Kod", "Dag", "Kurs")]
)
def test_long_table_is_detected_by_repeated_dates(headings, write_rows):
    path = write_rows(to_long_rows(PRICES, *headings))
    assert_frame_values(read_prices(path), PRICES)
    assert_frame_values(read_prices(f"{path}::CCC"), PRICES["CCC"])


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_infinite_value_in_long_table_causes_no_numpy_warning(write_rows):
    header, *rows = to_long_rows(PRICES, "Kod", "Date", "Close")
    path = write_rows([["Size", *header], *(["inf", *row] for row in rows)])
    assert_frame_values(read_prices(path), PRICES)


def test_asset_option_chooses_the_id_column(write_rows):
    header, *rows = to_long_rows(PRICES, "Ticker", "Date", "Close")
    path = write_rows([[*header, "Firm"], *([*row, f"{row[0]} plc"] for row in rows)])
    assert_frame_values(read_prices(path, asset="firm"), PRICES.add_suffix(" plc"))


def test_second_date_column_does_not_split_the_table(write_table):
    frame = pd.DataFrame(
        {"CLOSE": PRICES["AAA"], "HIGH": PRICES["AAA"] + 1, "DURATION": None, "SESSION": 3}
    )
    rows = [[*row, row[0] if index else "SESSION_DATE"] for index, row in enumerate(to_rows(frame))]
    assert read_prices(write_table(rows)).squeeze().tolist() == PRICES["AAA"].tolist()


def test_prices_that_belong_to_no_table_give_a_warning(write_table):
    rows = place_side_by_side([row[1:] for row in to_rows(INDEX)], to_rows(PRICES))
    with pytest.warns(match="A.*:A61 .it has prices but no dates"):
        assert_frame_values(read_prices(write_table(rows)), PRICES)


@pytest.mark.parametrize("names", [["AAA", "TYPO", "BBB"], ["AAA", "BBB", "TYPO"]])
@pytest.mark.parametrize("has_fields", [False, True])
def test_failed_ticker_is_an_empty_column(names, has_fields, write_table):
    prices = PRICES.reindex(columns=names)
    header, *rows = to_rows(prices)
    if has_fields:
        rows = [["Price", *3 * ["Close"]], ["Ticker", *names], ["Date"], *rows]
    assert_frame_values(read_prices(write_table(rows if has_fields else [header, *rows])), prices)


def test_long_table_with_merged_dates(tmp_path):
    stacked = PRICES.rename_axis(index="Date", columns="Ticker").stack().rename("Close")
    stacked.to_excel(tmp_path / "a.xlsx", engine="openpyxl")
    assert_frame_values(read_prices(tmp_path / "a.xlsx"), PRICES)
    with pytest.raises(ValueError, match="'CCC'"):
        read_prices(tmp_path / "a.xlsx", column="CCD")
