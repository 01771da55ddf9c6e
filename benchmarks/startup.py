"""What a new user waits for: the import, and first calls with nothing compiled."""

import os
import subprocess
import sys
import tempfile
from functools import partial

from .timing import report, seconds

FIRST_CALLS = {
    "compare_designs": "pop = tl.Population(tl.twelve_homes(), outcome='hazard', scores='S')\n"
    "tl.compare_designs(pop, 'S', tl.RANDOM, 4)",
    "post_double_lasso": "star = tl.datasets.load('trial_star')\n"
    "tl.post_double_lasso(star, outcome='maths', treatment='small', controls=['birth', 'school'])",
    "cross-validation": "dutch = tl.datasets.panel('panel_dutch')\n"
    "tl.lasso_select(dutch['data'], outcome='langPOST', controls=dutch['controls'], penalty='cv')",
    "run_study": "tl.run_study(**tl.datasets.panel('panel_dutch'), sizes=[50], progress=False)",
}
MOST = {"post_double_lasso": 2, "cross-validation": 2, "run_study": 4}


def run(code: str, cache: str) -> None:
    command = [sys.executable, "-c", f"import targeting_lib as tl\n{code}"]
    subprocess.run(command, env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True)


def first_and_later(code: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as cache:
        return seconds(partial(run, code, cache), 0), seconds(partial(run, code, cache), 0)


def main() -> None:
    report("start Python and import", min(first_and_later("")), "s")
    for name, code in FIRST_CALLS.items():
        first, later = map(min, zip(*(first_and_later(code) for _ in range(3)), strict=True))
        report(f"import and first {name}, with nothing compiled", first, "s")
        report("  in a later process", later, "s")
        report("  first over later", first / later, "x", most=MOST.get(name))


if __name__ == "__main__":
    main()
