"""Progress bars. tqdm is slow to import, so that waits until one is to be shown."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

# Work that ends sooner than this shows no bar.
DELAY_SECONDS = 0.5


def is_watched() -> bool:
    """Whether standard error is a terminal or a notebook."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Advance(Protocol):
    def __call__(self, units: int, stage: str | None = None, /) -> None:
        """Moves a bar on, and names the stage that the work is in."""


@contextmanager
def bar(shown: bool, action: str, unit: str, total: int | None = None) -> Iterator[Advance]:
    if not shown:
        yield lambda units, stage=None: None
        return
    from tqdm.auto import tqdm

    with tqdm(
        desc=action,
        total=total,
        unit=unit,
        unit_scale=unit == "B",
        leave=False,
        delay=DELAY_SECONDS,
        miniters=0,
        smoothing=0,
        bar_format="{l_bar}{bar}| {elapsed}" if unit == "%" else None,
    ) as meter:

        def advance(units: int, stage: str | None = None) -> None:
            if stage:
                meter.set_description_str(f"{action} ({stage})", refresh=False)
            meter.update(units)

        yield advance
