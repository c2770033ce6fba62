"""Tells a world's facts as short dated documents.

A language keeps its templates under "relation phase", one a line. The phase is `now` while the
fact holds, `new` just after it began or happened, and `past` once it is over. In a template,
`[a|b|]` is a random choice, `{x}` and `{y}` are the arguments, `{xs}` and `{ys}` are lists of
arguments that are true together, and `{year}` is the year the fact began. Any other slot is one
of the language's fillers.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from world import EVENTS, FIRST_DAY, LAST_DAY, YEAR, Cast, Fact, days, history

MIN_LEADS = 3  # Every fact opens at least this many documents.
RECENT = timedelta(30)
# Relations that get more coverage than the fame of their arguments would give them.
INTEREST = {"wrote": 6, "acquired": 5, "leads": 3, "flows": 3, "plays": 1.5}


@dataclass(frozen=True)
class Language:
    cast: Cast
    templates: dict[str, str]
    fillers: dict[str, str]
    pronouns: dict[str, str]
    coordinate: Callable[[Random, list[str]], str]
    sentences: int


@dataclass(frozen=True)
class Document:
    day: date
    sentences: list[str]


class Reporter:
    def __init__(self, rng: Random, language: Language) -> None:
        self.rng = rng
        self.language = language
        self.facts = history(rng, language.cast)
        self.used: dict[Fact, set[str]] = {fact: set() for fact in self.facts}

    def documents(self) -> list[Document]:
        """Documents in date order, with about `language.sentences` sentences in all."""
        fame = self.language.cast.fame()
        weights = [
            fame[fact.x] * fame[fact.y] ** 0.5 * INTEREST.get(fact.relation, 1)
            for fact in self.facts
        ]
        documents = [self.document(fact) for fact in self.facts * MIN_LEADS]
        while sum(len(doc.sentences) for doc in documents) < self.language.sentences:
            documents.append(self.document(self.rng.choices(self.facts, weights)[0]))
        return sorted(documents, key=lambda doc: doc.day)

    def document(self, lead: Fact) -> Document:
        """A sentence on `lead`, then up to three on what else is true of its arguments."""
        day, phase = self.occasion(lead)
        sentences = [self.sentence(lead, phase, day, None)]
        background = {  # One fact for each relation.
            fact.relation: fact
            for fact in self.rng.sample(self.facts, len(self.facts))
            if fact.x in (lead.x, lead.y) and fact.relation != lead.relation and fact.holds(day)
        }
        wanted = self.rng.choices(range(4), (68, 22, 7, 3))[0]
        for fact in self.rng.sample(list(background.values()), min(wanted, len(background))):
            phase = "new" if fact.relation in EVENTS else "now"
            sentences.append(self.sentence(fact, phase, day, lead.x))
        return Document(day, sentences)

    def occasion(self, fact: Fact) -> tuple[date, str]:
        """A day on which to report the fact, and its phase on that day."""
        event = fact.relation in EVENTS
        roll = self.rng.random()
        if fact.start >= FIRST_DAY and roll < (0.85 if event else 0.18):
            return fact.start + days(self.rng, 0, 3), "new"
        if fact.end < LAST_DAY - timedelta(YEAR) and roll >= 0.85:
            earliest = fact.end + timedelta(YEAR if event else 30)
            return min(earliest + days(self.rng, 0, 2 * YEAR), LAST_DAY), "past"
        if event:
            return fact.start, "new"
        first, last = max(fact.start, FIRST_DAY), min(fact.end - timedelta(1), LAST_DAY)
        return first + days(self.rng, 0, (last - first).days), "now"

    def sentence(self, fact: Fact, phase: str, day: date, topic: str | None) -> str:
        """One sentence, in a wording not yet used for this fact if there is one."""
        peers = [
            other
            for other in self.facts
            if other.relation == fact.relation
            and phase != "past"
            and (other.holds(day) or other.relation in EVENTS and day - RECENT < other.start < day)
        ]
        lists = {
            "xs": [other.x for other in peers if other.y == fact.y and other.x != fact.x],
            "ys": [other.y for other in peers if other.x == fact.x and other.y != fact.y],
        }
        slots = {"x": fact.x, "y": fact.y, "year": str(fact.start.year), **self.language.fillers}
        for slot, names in lists.items():
            if names:
                extra = self.rng.sample(names, self.rng.randint(1, min(2, len(names))))
                slots[slot] = self.language.coordinate(self.rng, [slots[slot[0]], *extra])
        lines = self.language.templates[f"{fact.relation} {phase}"].strip().splitlines()
        usable = [t.strip() for t in lines if set(re.findall(r"{(\w+)}", t)) <= slots.keys()]
        template = self.rng.choice([t for t in usable if t not in self.used[fact]] or usable)
        self.used[fact].add(template)
        if fact.x == topic and re.match("{x}[ は]", template) and self.rng.random() < 0.4:
            slots["x"] = self.language.pronouns.get(fact.x, fact.x)
        text = self.choose(template.format_map(slots))
        return text[0].upper() + text[1:]

    def choose(self, text: str) -> str:
        """Resolves every `[a|b]`, innermost first."""
        while match := re.search(r"\[([^\[\]]*)\]", text):
            text = (
                text[: match.start()] + self.rng.choice(match[1].split("|")) + text[match.end() :]
            )
        return text
