"""A progress bar on the terminal for work that turns out to be long."""

import sys
import time
from collections.abc import Collection, Iterator
from typing import TypeVar

T = TypeVar("T")

QUIET_SECONDS = 1.0


def track(items: Collection[T], label: str) -> Iterator[T]:
    """Yield the items. Without a terminal nothing is printed: Excel for Mac shows stderr as an error."""
    started = time.monotonic()
    rest = iter(items)
    for done, item in enumerate(rest, 1):
        yield item
        if time.monotonic() - started > QUIET_SECONDS and sys.stderr and sys.stderr.isatty():
            from tqdm import tqdm

            yield from tqdm(rest, desc=label, initial=done, total=len(items), leave=False)
