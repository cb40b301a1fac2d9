"""Logs with no zone that run over a change of the clocks. pandas and the tz database make them."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import trendlines as tl
from trendlines.cli import commands

NIGHTS = [
    ("Europe/Berlin", "2024-03-30"),
    ("Europe/Berlin", "2024-10-26"),
    ("Europe/London", "2023-03-25"),
    ("Europe/Helsinki", "2021-10-30"),
    ("America/New_York", "2024-03-09"),
    ("America/Chicago", "2024-11-02"),
    ("America/Denver", "2005-04-02"),
    ("Australia/Sydney", "2024-04-06"),
    ("Australia/Sydney", "2024-10-05"),
    ("Pacific/Auckland", "2023-09-23"),
]


def log(zone, start, step="h", days=2):
    """Return local times with no zone, and the hours that have passed at each."""
    times = pd.date_range(start, pd.Timestamp(start) + pd.Timedelta(days=days), freq=step, tz=zone)
    return times.tz_localize(None), np.array((times - times[0]) / pd.Timedelta(hours=1))


def assert_is_one_an_hour(line):
    assert line.slope(line.x[0]) == pytest.approx(24)
    assert line.r_squared == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize(("zone", "start"), NIGHTS)
@pytest.mark.parametrize("step", ["h", "15min", "7min"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_log_keeps_its_slope(zone, start, step, order):
    times, hours = log(zone, start, step)
    assert_is_one_an_hour(tl.fit(times.to_numpy()[::order], hours[::order]))


def test_years_with_outages_and_logs_one_under_another():
    times, hours = log("Europe/Berlin", "2022-01-01", days=800)
    kept = np.arange(len(times)) % 1000 != 999
    assert_is_one_an_hour(tl.fit(times[kept], hours[kept]))
    assert_is_one_an_hour(tl.fit(np.tile(times, 2), np.tile(hours, 2)))


@pytest.mark.parametrize("layout", ["Time\n%Y-%m-%d %H:%M", "Date,Time\n%d.%m.%Y,%H:%M", "Time\n%Y%m%d%H%M"])
def test_the_commands_say_so_and_take_new_times_on_the_local_clock(layout, tmp_path):
    header, spelling = layout.split("\n")
    times, hours = log("Europe/Berlin", "2024-10-26")
    rows = (f"{time:{spelling}},{hour}" for time, hour in zip(times, hours, strict=True))
    path = tmp_path / "log.csv"
    path.write_text("\n".join([f"{header},Used", *rows]))
    options = ["--predict", "2024-10-26 12:00", "--predict", "2024-10-27 12:00", "--format", "json"]
    [record] = json.loads(CliRunner().invoke(commands, ["fit", str(path), *options]).stdout)
    assert "the clocks change on 2024-10-27" in record["read_as"]
    assert [prediction["y"] for prediction in record["predictions"]] == pytest.approx([12, 37])
    assert tl.regress("Used ~ trend()", tl.read_table(path)).coefficients["estimate"][1] == pytest.approx(1)


def test_a_forecast_goes_on_from_the_local_clock():
    times, hours = log("America/New_York", "2024-03-08", days=4)
    forecast = tl.forecast(hours, times, 1)
    assert forecast.time[0] == np.datetime64("2024-03-12T01:00")
    assert forecast.estimate[0] == pytest.approx(hours[-1] + 1, abs=0.1)


@pytest.mark.parametrize(
    "missing", [["2024-03-24 02:00"], ["2024-03-31 14:00"], ["2024-03-27 09:00", "2024-03-31 02:00"]]
)
def test_an_outage_is_no_change_of_the_clocks(missing):
    times, hours = log("UTC", "2024-03-23", days=10)
    kept = ~times.isin(pd.to_datetime(missing))
    assert_is_one_an_hour(tl.fit(times[kept], hours[kept]))


def test_the_times_can_be_taken_as_they_stand():
    times, hours = log("Europe/Berlin", "2024-03-30")
    table = tl.read_table(io.StringIO(pd.DataFrame({"t": times, "y": hours}).to_csv(index=False)), time_as="numbers")
    expected, _ = np.polyfit((times - times[0]) / pd.Timedelta(days=1), hours, 1)
    assert tl.fit(table["t"], table["y"]).coefficients[0] == pytest.approx(expected)
