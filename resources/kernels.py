"""How kernels are compiled. Only their own modules import this, since numba is slow to load."""

from functools import partial

from numba import njit
from numba.core import event

from resources.progress import compile_watchers

kernel = partial(njit, cache=True, nogil=True, no_cfunc_wrapper=True)
# For what only kernels call. It is cached as part of them, and needs no wrapper for Python.
inner = partial(njit, no_cfunc_wrapper=True, no_cpython_wrapper=True)


class _Announcer(event.Listener):
    """Hears of real compiling only, and not of loading from the cache."""

    def __init__(self) -> None:
        self._depth = 0  # A kernel compiles those that it calls. numba's lock guards this.

    def on_start(self, _event: object) -> None:
        self._depth += 1
        self._tell()

    def on_end(self, _event: object) -> None:
        self._depth -= 1
        self._tell()

    def _tell(self) -> None:
        for watcher in compile_watchers:
            watcher(self._depth > 0)


event.register("numba:compile", _Announcer())
