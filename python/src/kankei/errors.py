"""What a failed request raises."""

from collections.abc import Sequence

from .types import PatternRef


class KankeiError(Exception):
    """The server's problem details.

    `code` is stable, and `detail` is for people. `line` counts the lines of a file, or the triples
    or documents that were given, from 1. `closest` has suggestions for an unknown pattern.
    """

    def __init__(
        self,
        code: str,
        detail: str,
        status: int | None = None,
        line: int | None = None,
        closest: Sequence[PatternRef] = (),
    ) -> None:
        # With its arguments in `args`, the error can be pickled from one process to another.
        super().__init__(code, detail)
        self.code = code
        self.detail = detail
        self.status = status
        self.line = line
        self.closest = list(closest)

    def __str__(self) -> str:
        return f"{self.detail} ({self.code})"


class Unreachable(KankeiError):
    """No answer came, or it broke off. The request may or may not have taken effect."""
