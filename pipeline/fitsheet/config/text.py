"""Bytes -> text, for configs and data files alike."""

from charset_normalizer import from_bytes

# Left to choose among all code pages, the library garbles µ and ². Its ranking is for prose: a
# short table of numbers and units can look like noise to it, or better in cp1252 than in UTF-8.
_PREFERRED = ["utf_8", "utf_16", "cp1252"]


def decode(content: bytes) -> tuple[str, str]:
    """Return the text and the name of its encoding, or two empty strings if it is not text."""
    matches = from_bytes(
        content, cp_isolation=_PREFERRED, threshold=100, preemptive_behaviour=False
    )
    match = min(matches, key=lambda match: _PREFERRED.index(match.encoding), default=None)
    return (str(match), match.encoding.replace("_", "-")) if match else ("", "")
