"""The command line. Each command's module is imported only when that command runs."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from fitsheet.cli.arguments import build_parser
from fitsheet.cli.output import complain, prepare_streams
from fitsheet.errors import FitsheetError
from fitsheet.tuning import tune_process

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    prepare_streams()
    if argv is None:
        tune_process()
        atexit.register(gc.freeze)  # Or Python looks for garbage once more, to no purpose.
    arguments = build_parser().parse_args(argv)
    try:
        command = import_module(f"fitsheet.cli.{arguments.command}")
        # pebble's default adds tenths of a second to a run. It holds for the whole process, so it
        # is changed only where that process is the command's own.
        if argv is None and (pebble := sys.modules.get("pebble")):
            pebble.CONSTS.sleep_unit = 0.01
        return int(command.execute(arguments))
    except FitsheetError as error:
        complain(f"Error: {error}")
        return error.exit_code
    except KeyboardInterrupt:
        complain("Interrupted. Finished reports are kept, and the next run does the rest.")
        return _INTERRUPTED
    except BrokenPipeError:  # Such as after `| head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _INTERRUPTED
