"""`python -m trendlines_addin`, for a Python whose Scripts folder is not on the PATH."""

from trendlines_addin.cli import main

main(prog_name="python -m trendlines_addin")
