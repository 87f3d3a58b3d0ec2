"""Results go to stdout, progress and errors to stderr. Users' text cannot steer the terminal."""

import re
import sys

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(text: str) -> None:
    print(_CONTROL.sub("?", text), flush=True)


def complain(text: str) -> None:
    print(_CONTROL.sub("?", text), file=sys.stderr, flush=True)
