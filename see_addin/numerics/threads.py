"""Keeping matrix products on one thread."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _libraries(with_scipy: bool) -> ThreadpoolController:
    """Looked for again once SciPy has loaded a BLAS of its own."""
    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """Our products are too small to share out: threads that wait between them cost several times the work."""
    with _libraries("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas"):
        yield
