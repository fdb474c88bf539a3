"""The texts that the source marks for translation, as Babel extracts them."""

from pathlib import Path

from babel.messages.extract import extract_from_dir

PROJECT = Path(__file__).parents[2]
KEYWORDS = {"tr": None, "marked": None, "trn": (1, 2), "marked_plural": (1, 2)}


def marked_texts():
    """Map each English text to its plural, or to None."""
    messages = (message for _, _, message, *_ in extract_from_dir(PROJECT / "desktop", keywords=KEYWORDS))
    return dict(message if isinstance(message, tuple) else (message, None) for message in messages)
