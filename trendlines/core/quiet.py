"""numpy without its warnings, where `np.errstate` would be a large share of the time."""

from collections.abc import Callable
from contextvars import Context
from typing import Any

import numpy as np

_IGNORING = Context()  # numpy keeps its error state in a context variable.
_IGNORING.run(np.seterr, all="ignore")


def quietly(function: Callable[..., Any], *arguments: Any) -> Any:
    return _IGNORING.copy().run(function, *arguments)
