"""Run first in each page's kernel, while the book builds."""

import gc
import sys

# Altair imports jsonschema, which spends over a second on this package's grammars if it finds it.
# It comes with JupyterLab, and checks a kind of address that no chart has.
sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]

# Imports make many objects that last, and Python would search them for garbage again and again.
gc.set_threshold(100_000)
