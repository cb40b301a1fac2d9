"""`trendlines fit`."""

from pathlib import Path
from typing import Any

import click

from trendlines.cli import options


@click.command("fit", short_help="Fit a trendline to columns of a CSV file or a sheet.")
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option("--sheet", metavar="NAME", help="The sheet, where a workbook has tables on several.")
@options.column_options
@click.option("--by", metavar="COLUMN", help="Fit the rows of each value of this column apart.")
@options.kind_options
@click.option("--weights", metavar="W", help="1/x, 1/x^2, or a column. A chart has no weights.")
@click.option(
    "--curve",
    metavar="CURVE",
    help='In place of --kind: text such as "a*exp(-b*x)+c", or 4pl, 3pl, michaelis_menten, langmuir, '
    "exponential_offset, exponential or power. Fitted in y's own units.",
)
@click.option("--start", metavar="a=2,b=0.1", multiple=True, help="Starting values for --curve.  [default: all 1]")
@click.option("--predict", metavar="X", multiple=True, help="A number or date to give y for. May be repeated.")
@click.option(
    "--solve", metavar="Y", multiple=True, help='A reading to give x for, or replicates: "91;89;87". May be repeated.'
)
@click.option("--level", type=float, default=0.95, show_default=True, help="The level of intervals.")
@click.option(
    "--limits",
    type=click.Choice(["wald", "inversion"]),
    default="wald",
    help="For --solve: x plus or minus t standard errors, or where the band meets the reading.  [default: wald]",
)
@click.option("--reading-weight", type=float, metavar="W", help="A new reading's weight, where --weights is a column.")
@click.option("--standards", is_flag=True, help="Calculate each point's x back from its y.")
@click.option("--compare", is_flag=True, help="Rank all the types that apply.")
@click.option("--fitted", is_flag=True, help="List each point's fitted value and residual.")
@click.option("--smooth", metavar="WINDOW", help="In place of --kind: a centred window's width, or its weights: 1,2,1.")
@click.option("--left", type=click.IntRange(min=0), metavar="N", help="Smooth over this many points before each.")
@click.option("--right", type=click.IntRange(min=0), metavar="N", help="Smooth over this many points after each.")
@click.option("--savgol", type=click.IntRange(min=3), metavar="WIDTH", help="Smooth by Savitzky-Golay, with --order.")
@click.option(
    "--ends",
    type=click.Choice(["blank", "keep", "shrink", "fit"]),
    help="Where a window does not fit.  [default: blank; fit for --savgol]",
)
@click.option(
    "--plot", type=click.Path(path_type=Path, readable=False), metavar="FILE", help="Draw to a .png, .svg or .pdf file."
)
@click.option("--residuals", is_flag=True, help="Add the residuals to the plot.")
@click.option("--log-x", is_flag=True, help="Give the plot a logarithmic x axis.")
@click.option("--number-format", metavar="FORMAT", default="General", help="Of the equation, such as 0.000E+00.")
@options.spelling_options
@options.format_option
def command(file: Path, **given: Any) -> None:
    """Fit a trendline to columns of FILE, a CSV file or a workbook, and print it.

    \b
    trendlines fit sales.csv --kind best --predict 2030-01
    trendlines fit plate.xlsx --x Conc --y OD --curve 4pl --solve "0.81;0.84"
    trendlines fit sales.csv --y Revenue --by Region --format csv
    """
    from trendlines.cli.fit_request import Request
    from trendlines.cli.fit_run import run

    with options.wrong_call():
        request = Request(**given)
    if not run(file, request):
        raise click.exceptions.Exit(1)
