"""Every worksheet function, in the order of its definition."""

from trendlines_addin import curve_functions, regression_functions
from trendlines_addin.definition import WorksheetFunction

FUNCTIONS = {
    function.name: function
    for module in (curve_functions, regression_functions)
    for function in vars(module).values()
    if isinstance(function, WorksheetFunction)
}
