"""An invented world: facts about a cast of names, and the dates between which they hold."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import combinations
from random import Random

FIRST_DAY = date(2012, 1, 1)
LAST_DAY = date(2023, 12, 31)
YEAR = 365

# These happen on one day. Every other relation holds over a period.
EVENTS = frozenset({"visited", "beat", "acquired"})


@dataclass(frozen=True)
class Cast:
    """The names of one world. The earlier a name is in its list, the more it is in the news."""

    authors: list[str]
    players: list[str]
    executives: list[str]
    mayors: list[str]
    ministers: list[str]
    books: list[str]
    clubs: list[str]
    companies: list[str]
    startups: list[str]
    countries: list[str]
    towns: list[str]
    rivers: list[str]

    def fame(self) -> dict[str, float]:
        """A Zipf-like weight for every name."""
        groups: list[list[str]] = list(vars(self).values())
        return {name: rank**-0.7 for group in groups for rank, name in enumerate(group, 1)}


@dataclass(frozen=True)
class Fact:
    """`x relation y`, true from `start` until the day before `end`."""

    relation: str
    x: str
    y: str
    start: date = date.min
    end: date = date.max

    def holds(self, day: date) -> bool:
        return self.start <= day < self.end


def days(rng: Random, low: int, high: int) -> timedelta:
    return timedelta(rng.randint(low, high))


def geography(rng: Random, cast: Cast) -> Iterator[Fact]:
    count = len(cast.countries)
    for i, town in enumerate(cast.towns):
        yield Fact("located", town, cast.countries[i % count])
    for town, country in zip(cast.towns[:count], cast.countries, strict=True):
        yield Fact("capital", town, country)
    for (i, one), (j, other) in combinations(enumerate(cast.countries), 2):
        if j - i <= 2:
            yield Fact("borders", one, other)
            yield Fact("borders", other, one)
    for river in cast.rivers:
        for town in rng.sample(cast.towns, 3):
            yield Fact("flows", river, town)


def biographies(rng: Random, cast: Cast) -> Iterator[Fact]:
    for person in cast.authors + cast.players + cast.executives[:4]:
        yield Fact("born", person, rng.choice(cast.towns))
    for i, book in enumerate(cast.books):
        published = FIRST_DAY + days(rng, -12 * YEAR, 3 * YEAR)
        yield Fact("wrote", cast.authors[i % len(cast.authors)], book, published)


def periods(rng: Random, shortest: int, longest: int) -> Iterator[tuple[date, date]]:
    """Back-to-back periods that cover the history, each at most `longest` years long."""
    start = FIRST_DAY - days(rng, 30, YEAR)
    while (end := start + days(rng, shortest * YEAR, longest * YEAR)) < LAST_DAY - timedelta(90):
        yield start, end
        start = end
    yield start, date.max


def moves(
    rng: Random, relation: str, people: list[str], places: list[str], years: tuple[int, int]
) -> Iterator[Fact]:
    """Each person is at one place at a time, and never goes back to one."""
    for person in people:
        route = rng.sample(places, len(places))
        for place, (start, end) in zip(route, periods(rng, *years), strict=False):
            yield Fact(relation, person, place, start, end)


def successions(rng: Random, relation: str, people: list[str], posts: list[str]) -> list[Fact]:
    """Each post has one holder at a time, and nobody holds two posts at once."""
    facts: list[Fact] = []
    for start, end, post in sorted((*term, post) for post in posts for term in periods(rng, 3, 4)):
        busy = {fact.x for fact in facts if fact.holds(start)}
        earlier = {fact.x for fact in facts if fact.y == post}
        free = [person for person in people if person not in busy]
        fresh = [person for person in free if person not in earlier]
        facts.append(Fact(relation, rng.choice(fresh[:2] or free), post, start, end))
    return facts


def bursts(rng: Random, relation: str, x: str, targets: list[str], gap: int) -> Iterator[Fact]:
    """Events in runs of two or three (a tour, a winning streak), spread over the history."""
    size = 3 if len(targets) % 3 == 0 else 2
    runs = [targets[i : i + size] for i in range(0, len(targets), size)]
    for i, run in enumerate(runs):
        span = 11 * YEAR // len(runs)
        day = FIRST_DAY + days(rng, i * span, i * span + span * 2 // 3)
        for target in run:
            day += days(rng, 2, gap)
            yield Fact(relation, x, target, day, day + timedelta(1))


def events(rng: Random, cast: Cast) -> Iterator[Fact]:
    for minister in cast.ministers:
        stops = rng.sample(cast.countries + cast.towns[:6], 9)
        yield from bursts(rng, "visited", minister, stops, 4)
    # Clubs only beat clubs further down the list, so that "beat" is not symmetric.
    for rank, club in enumerate(cast.clubs[:5], 1):
        weaker = cast.clubs[rank:]
        yield from bursts(rng, "beat", club, rng.sample(weaker, len(weaker)), 10)
    buyers = cast.companies[:3]
    for i, buyer in enumerate(buyers):
        yield from bursts(rng, "acquired", buyer, cast.startups[i :: len(buyers)], 25)


def history(rng: Random, cast: Cast) -> list[Fact]:
    """Everything that is true of the world between FIRST_DAY and LAST_DAY."""
    return [
        *geography(rng, cast),
        *biographies(rng, cast),
        *moves(rng, "plays", cast.players, cast.clubs, (2, 3)),
        *moves(rng, "lives", cast.authors, cast.towns, (3, 5)),
        *successions(rng, "leads", cast.executives, cast.companies),
        *successions(rng, "mayor", cast.mayors, cast.towns[:4]),
        *events(rng, cast),
    ]
