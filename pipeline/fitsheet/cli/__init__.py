"""The command line. Each command's module is imported only when that command runs."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from fitsheet.cli.arguments import build_parser
from fitsheet.cli.output import complain
from fitsheet.errors import FitsheetError

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A scheduler's locale may have no ² or ±.
            stream.reconfigure(errors="backslashreplace")
    arguments = build_parser().parse_args(argv)
    try:
        return int(import_module(f"fitsheet.cli.{arguments.command}").execute(arguments))
    except FitsheetError as error:
        complain(f"Error: {error}")
        return error.exit_code
    except KeyboardInterrupt:
        complain("Interrupted. Finished reports are kept, and the next run does the rest.")
        return _INTERRUPTED
    except BrokenPipeError:  # Such as after `| head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _INTERRUPTED
