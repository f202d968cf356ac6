"""The subunits in which some exchanges quote prices."""

CURRENCY_BY_SUBUNIT = {"GBX": "GBP", "ZAC": "ZAR", "ILA": "ILS"}
SUBUNITS_PER_UNIT = 100
