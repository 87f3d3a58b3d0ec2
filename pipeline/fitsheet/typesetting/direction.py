"""Hebrew and Arabic names within lines that run from left to right."""

import re

RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_MARK = "\u200e"
_NAME_END = re.compile(f"[{RIGHT_TO_LEFT}](?! *[{RIGHT_TO_LEFT}])")


def marked_names(text: str) -> str:
    """Without a left-to-right mark after it, such a name reverses the numbers that follow."""
    return _NAME_END.sub(rf"\g<0>{_MARK}", text)


def left_to_right(line: str) -> str:
    """For a typesetter that takes a line's direction from its first letter."""
    return _MARK + marked_names(line)
