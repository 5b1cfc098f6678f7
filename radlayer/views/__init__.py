"""Answers in plain words for a person, as sections of items. The terminal and the digests each lay these out."""
