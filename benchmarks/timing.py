"""Timing and reporting."""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

from targeting_lib import plain_number


def seconds(work: Callable[[], Any], repeats: int = 3) -> float:
    """The best of a few runs, after one that warms up; with no repeats, that first run."""
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times[1:] or times)


def settle(work: Callable[[], Any]) -> None:
    """Repeat it until its kernels have stopped running as Python, which `startup` times."""
    start = time.perf_counter()
    while time.perf_counter() - start < 3:
        work()


def race(*rivals: Callable[[], Any], rounds: int = 3) -> list[float]:
    """The best time of each. They take turns, so that a busy spell slows them all alike."""
    times = [[seconds(work, 0) for work in rivals] for _ in range(rounds + 1)]
    return [min(own[1:]) for own in zip(*times, strict=True)]


def peak_megabytes() -> float:
    """The most memory this process has held. Not available on Windows."""
    import resource

    unit = 1e6 if sys.platform == "darwin" else 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def report(
    work: str, value: float, unit: str, *, least: float | None = None, most: float | None = None
) -> None:
    """Print one measurement, and whether it meets its target."""
    verdict = ""
    if least is not None:
        verdict = f"target {least:g} or more: {'met' if value >= least else 'MISSED'}"
    if most is not None:
        verdict = f"target {most:g} or less: {'met' if value <= most else 'MISSED'}"
    print(f"{work:<64}{plain_number(value):>10} {unit:<4}{verdict}", flush=True)


def report_slowest(work: str, times: dict[str, float], unit: str, most: float | None) -> None:
    """Print the median page's time, and the slowest page's."""
    slowest = max(times, key=times.__getitem__)
    report(f"{work}: median of {len(times)}", statistics.median(times.values()), unit)
    report(f"  slowest, {slowest}", times[slowest], unit, most=most)
