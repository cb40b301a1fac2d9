"""Builds the regression's example, shop_sales.xlsx: python workbooks/build_shop_sales.py

The numbers are made up: 0.8% growth a month, a season, 15% more in a month with a promotion, and 3% noise.
"""

from pathlib import Path

import numpy as np
from build_examples import Table, workbook

from trendlines.core.dates import to_serials

SEASON = [0.82, 0.80, 0.92, 0.97, 1.03, 1.06, 1.04, 0.98, 0.97, 1.02, 1.15, 1.42]
PROMOTIONS = [2, 8, 15, 22, 28, 32, 37, 45, 51, 54, 58, 62, 69]  # Months from the start. The last two are planned.
KNOWN, PLANNED = 60, 12


def shop_sales():
    months = np.arange(KNOWN + PLANNED)
    promotion = np.isin(months, PROMOTIONS)
    noise = np.random.RandomState(4).normal(0, 0.03, len(months))
    sales = 41_000 * 1.008**months * np.resize(SEASON, len(months)) * 1.15**promotion * np.exp(noise)
    columns = {
        "Month": to_serials(np.datetime64("2021-01") + months).tolist(),
        "Sales": [*sales[:KNOWN].round().tolist(), *[None] * PLANNED],
        "Promotion": promotion.astype(int).tolist(),
    }
    return workbook(Table("Sales", columns, dates="Month"))


if __name__ == "__main__":
    Path(__file__).with_name("shop_sales.xlsx").write_bytes(shop_sales())
