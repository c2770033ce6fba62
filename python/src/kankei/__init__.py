"""A client of kankei's HTTP API. Start with `Client().corpus(name)`."""

from .client import Client
from .corpus import Corpus
from .errors import KankeiError, Unreachable

__all__ = ["Client", "Corpus", "KankeiError", "Unreachable"]
