"""Start-up time of the commands, and `trendlines fit` on long CSV files beside a pandas script."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from timing import duration, least_seconds, print_table

OURS = [sys.executable, "-m", "trendlines"]
PEER = """
import sys, numpy, pandas
table = pandas.read_csv(sys.argv[1], {options})
x = table["x"]
if x.dtype.kind not in "fi":
    x = (pandas.to_datetime(x, dayfirst={day_first}) - pandas.Timestamp("1899-12-30")) / pandas.Timedelta(days=1)
fit = lambda part: (numpy.polyfit(x[part.index], part["y"], 1), numpy.corrcoef(x[part.index], part["y"])[0, 1] ** 2)
print(table.groupby("group").apply(fit) if "group" in table else fit(table))
"""
RANDOM = np.random.default_rng()


def files(rows):
    """The name of each case, its header and lines, our options, and what pandas has to be told."""
    x = np.arange(rows) + 1.0
    y = (3 * x + RANDOM.normal(5000, 100, rows)).round(4).tolist()
    moments = (np.datetime64("2020-01-01T00:00") + np.arange(rows) * np.timedelta64(30, "m")).astype(str).tolist()
    groups = RANDOM.integers(rows // 100, size=rows).tolist()
    german = str.maketrans(",.", ".,")
    yield "plain numbers", "x,y", map("{},{}".format, x.tolist(), y), [], ""
    yield "ISO times", "x,y", map("{},{}".format, moments, y), [], ""
    lines = (
        f"{t[8:10]}.{t[5:7]}.{t[:4]} {t[11:]};" + f"{v:,.2f}".translate(german) for t, v in zip(moments, y, strict=True)
    )
    yield "German dates and numbers", "x;y", lines, [], "sep=';', decimal=',', thousands='.', dtype={'x': str}"
    yield "groups of 100", "group,x,y", map("G{},{},{}".format, groups, x.tolist(), y), ["--by", "group"], ""


def runner(*command):
    return partial(subprocess.run, list(map(str, command)), check=True, capture_output=True)


def start_up_rows(folder):
    (folder / "small.csv").write_text("x,y\n1,2\n2,3\n3,5\n")
    book = Path(__file__).parents[1] / "workbooks" / "algal_bloom.xlsx"
    seconds = least_seconds(
        {
            "`python -c pass`": runner(sys.executable, "-c", "pass"),
            "`import numpy`": runner(sys.executable, "-c", "import numpy"),
            "`trendlines --help`": runner(*OURS, "--help"),
            "`trendlines fit`, a small CSV file": runner(*OURS, "fit", folder / "small.csv"),
            "`trendlines inspect`, a small workbook": runner(*OURS, "inspect", book),
        }
    )
    return [(name, duration(value)) for name, value in seconds.items()]


def csv_rows(folder):
    path = folder / "long.csv"
    for rows in (100_000, 1_000_000):
        for name, header, lines, options, told in files(rows):
            path.write_text("\n".join([header, *lines]))
            script = PEER.format(options=told, day_first=bool(told))
            contenders = {
                "ours": runner(*OURS, "fit", path, *options),
                "pandas": runner(sys.executable, "-c", script, path),
            }
            ours, peer = least_seconds(contenders, rounds=2).values()
            yield f"{rows:,} rows, {name}", duration(ours), duration(peer), f"{peer / ours:.1f}×"


def main():
    with tempfile.TemporaryDirectory() as name:
        print_table(["Start to finish", "Time"], start_up_rows(Path(name)))
        print_table(["`trendlines fit`, whole command", "Ours", "pandas and polyfit", "Ratio"], csv_rows(Path(name)))


if __name__ == "__main__":
    main()
