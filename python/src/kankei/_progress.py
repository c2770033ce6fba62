"""Progress bars. tqdm is slow to import, so that waits until one is to be shown."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Work that ends sooner than this shows no bar.
DELAY_SECONDS = 0.5


def is_watched() -> bool:
    """Whether standard error is a terminal or a notebook."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


@contextmanager
def bar(
    shown: bool, action: str, unit: str, total: int | None = None
) -> Iterator[Callable[[int], object]]:
    """Gives a function that moves the bar on by so many units."""
    if not shown:
        yield lambda _: None
        return
    from tqdm.auto import tqdm

    with tqdm(
        desc=action,
        total=total,
        unit=unit,
        unit_scale=True,
        leave=False,
        delay=DELAY_SECONDS,
        miniters=0,
        bar_format="{l_bar}{bar}| {elapsed}" if unit == "%" else None,
    ) as meter:
        yield meter.update
