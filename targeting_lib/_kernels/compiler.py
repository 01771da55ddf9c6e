"""Compile a loop with numba, but not before the wait is worth it."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import cache, cached_property
from threading import Thread
from types import FunctionType
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Integers = NDArray[np.intp]
Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, which vectorises them; NaN keeps its meaning. Without its runtime,
# numba compiles sooner and counts no references. It cannot allocate, so callers lend it arrays.
OPTIONS: Any = {"error_model": "numpy", "fastmath": {"reassoc", "contract"}}
OPTIONS |= {"_nrt": False, "no_cfunc_wrapper": True}
BRIEF = 20  # times a kernel's patience; compiled, such a call ends before Ctrl-C is missed
_loops: dict[Any, Any] = {}  # functions that a kernel may call, each with what to compile for it


def compiled_as(loop: Callable[..., Any], **options: Any) -> Callable[[Function], Function]:
    """Mark a plain function as one that a `Kernel` may call; it then compiles `loop` instead."""

    def mark(function: Function) -> Function:
        _loops[function] = loop, options
        return function

    return mark


def step[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a plain function as one that a `Kernel` may call, and so compile."""
    return compiled_as(function)(function)


class Kernel:
    """A loop that runs as Python until it has done `patience` units of work, and then compiled.

    Compiling takes seconds, so a reader's first small call should not wait for it.
    """

    def __init__(self, loop: Callable[..., Any], patience: int = 0) -> None:
        self.loop, self.patience, self.brief = loop, patience, BRIEF * patience

    def __call__(self, *arguments: Any, work: int = 1) -> Any:
        self.patience -= work
        if self.patience >= 0:
            with np.errstate(all="ignore"):  # as in compiled code
                return self.loop(*arguments)
        if work < self.brief and self.compiled.signatures:
            return self.compiled(*arguments)
        return _interruptible(self.compiled, arguments)

    @cached_property
    def compiled(self) -> Any:
        try:
            return _compile(self.loop, nogil=True, cache=True)
        except RuntimeError:  # numba found no folder that it may write to
            return _compile(self.loop, nogil=True)


@cache
def _compile(loop: Any, **options: Any) -> Any:
    """A compiled copy of the loop, in which each step's name means the compiled step.

    Numba's `register_jitable` would compile a step again for each kind of caller.
    """
    from numba import njit

    names = loop.__globals__.copy()
    for name in loop.__code__.co_names:
        if isinstance(names.get(name), FunctionType):
            called, its_options = _loops[names[name]]
            names[name] = _compile(called, no_cpython_wrapper=True, **its_options)
    return njit(FunctionType(loop.__code__, names), **OPTIONS, **options)


def _interruptible(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Call it in another thread: numba ignores Ctrl-C while it runs."""
    answer: Future[Any] = Future()

    def run() -> None:
        try:
            answer.set_result(function(*arguments))
        except Exception as error:
            answer.set_exception(error)

    thread = Thread(target=run, daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(0.1)  # on Windows, only a timed wait hears Ctrl-C
    return answer.result()
