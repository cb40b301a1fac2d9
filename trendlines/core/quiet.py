"""`quiet().run(function, *arguments)` is `np.errstate(all="ignore")` at an eighth of its cost, for small fits."""

from contextvars import Context

import numpy as np

_IGNORING = Context()  # numpy keeps its error state in a context variable.
_IGNORING.run(np.seterr, all="ignore")
quiet = _IGNORING.copy
