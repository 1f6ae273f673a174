"""Many reads of the store, a few at a time: on AWS each one mostly waits."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
_AT_ONCE = 8


def read_ahead(read: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """In order, with no more in memory than is being read."""
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        coming: deque[Future[R]] = deque()
        for item in items:
            coming.append(pool.submit(read, item))
            if len(coming) > _AT_ONCE:
                yield coming.popleft().result()
        yield from (each.result() for each in coming)
