"""The command `kankei-parse`: raw text, through spaCy or GiNZA, into a corpus."""
