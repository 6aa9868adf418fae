"""Normalizes and compares students' names and ids."""

import re
import unicodedata
from difflib import SequenceMatcher

MIN_NAME_SIMILARITY = 0.7


def normalize_text(text: str) -> str:
    """Remove case, accents, spaces and punctuation, as Canvas does in file names."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def split_words(name: str) -> list[str]:
    """Return the normalized words of `name`."""
    return list(filter(None, map(normalize_text, re.split(r"[\s,_-]+", name))))


def normalize_id(cell: str) -> set[str]:
    """Return the normalized id, with and without an email's domain or a spreadsheet's ".0"."""
    return {normalize_text(cell), normalize_text(re.sub(r"@.*|\.0$", "", cell))}


def is_similar_name(name: str, roster_name: str) -> bool:
    """Return whether the names share a word, or differ in few letters."""
    key = normalize_text(name)
    return (
        any(len(word) > 2 and word in key for word in split_words(roster_name))
        or SequenceMatcher(a=key, b=normalize_text(roster_name)).ratio() >= MIN_NAME_SIMILARITY
    )


def is_compatible_name(name: str, roster_name: str) -> bool:
    """Return whether the names are similar, or only one is in Latin script."""
    is_latin = {bool(re.search("[A-Za-z]", text)) for text in (name, roster_name)}
    return len(is_latin) == 2 or is_similar_name(name, roster_name)
