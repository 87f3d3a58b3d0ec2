"""Bytes -> text, for configs and data files alike."""

from charset_normalizer import from_bytes


def decode(content: bytes) -> tuple[str, str]:
    """Return the text and the name of its encoding, or two empty strings if it is not text."""
    # The threshold is out of reach, since a short table full of units can look like noise.
    # Left to choose among all code pages, the library garbles µ and ².
    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100).best()
    return (str(match), match.encoding.replace("_", "-")) if match else ("", "")
