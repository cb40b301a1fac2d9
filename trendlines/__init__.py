"""The equation and R² of Excel's chart trendlines, and what a chart cannot tell you.

>>> import trendlines as tl
>>> tl.fit([1, 2, 3, 4], [2.1, 3.9, 6.2, 7.8]).label()
'y = 1.94x + 0.15\\nR² = 0.9957'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Each name loads on first use, so that a command's --help, or a fit, pays only for what it needs.
_HOMES = {
    "BatchError": "annotator.batch",
    "Column": "core.columns",
    "Comparison": "curves.comparison",
    "CustomCurve": "curves.custom",
    "Finding": "core.findings",
    "Forecast": "regression.forecast",
    "Model": "regression.model",
    "Models": "regression.groups",
    "MovingAverage": "curves.smoothed",
    "Table": "core.results",
    "Trendline": "curves.trendline",
    "Trendlines": "curves.many",
    "TrendlinesError": "core.errors",
    "acf": "regression.correlation",
    "annotate": "annotator.batch",
    "ccf": "regression.correlation",
    "compare": "curves.comparison",
    "compare_models": "regression.selection",
    "fit": "curves.fit",
    "fit_curve": "curves.custom",
    "fit_groups": "curves.many",
    "fit_many": "curves.many",
    "inspect": "annotator.batch",
    "moving_average": "curves.smoothing",
    "plot_scatter_matrix": "reports.regression_plots",
    "plot_series": "reports.regression_plots",
    "read_table": "tables",
    "regress": "regression.api",
    "savitzky_golay": "curves.smoothing",
    "smooth": "curves.smoothing",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from trendlines.annotator.batch import BatchError as BatchError
    from trendlines.annotator.batch import annotate as annotate
    from trendlines.annotator.batch import inspect as inspect
    from trendlines.core.columns import Column as Column
    from trendlines.core.errors import TrendlinesError as TrendlinesError
    from trendlines.core.findings import Finding as Finding
    from trendlines.core.results import Table as Table
    from trendlines.curves.comparison import Comparison as Comparison
    from trendlines.curves.comparison import compare as compare
    from trendlines.curves.custom import CustomCurve as CustomCurve
    from trendlines.curves.custom import fit_curve as fit_curve
    from trendlines.curves.fit import fit as fit
    from trendlines.curves.many import Trendlines as Trendlines
    from trendlines.curves.many import fit_groups as fit_groups
    from trendlines.curves.many import fit_many as fit_many
    from trendlines.curves.smoothed import MovingAverage as MovingAverage
    from trendlines.curves.smoothing import moving_average as moving_average
    from trendlines.curves.smoothing import savitzky_golay as savitzky_golay
    from trendlines.curves.smoothing import smooth as smooth
    from trendlines.curves.trendline import Trendline as Trendline
    from trendlines.regression.api import regress as regress
    from trendlines.regression.correlation import acf as acf
    from trendlines.regression.correlation import ccf as ccf
    from trendlines.regression.forecast import Forecast as Forecast
    from trendlines.regression.groups import Models as Models
    from trendlines.regression.model import Model as Model
    from trendlines.regression.selection import compare_models as compare_models
    from trendlines.reports.regression_plots import plot_scatter_matrix as plot_scatter_matrix
    from trendlines.reports.regression_plots import plot_series as plot_series
    from trendlines.tables import read_table as read_table


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'trendlines' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"trendlines.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
