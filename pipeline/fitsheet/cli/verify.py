"""`fitsheet verify`."""

from argparse import Namespace

from fitsheet.cli.output import say
from fitsheet.errors import FitsheetError
from fitsheet.verify.check import verify

_SHOWN = 25


def execute(arguments: Namespace) -> int:
    result = verify(arguments.report, arguments.data)
    lines = [f"ok       {claim}" for claim in result.confirmed]
    lines += [f"DIFFERS  {difference[:400]}" for difference in result.differences[:_SHOWN]]
    if len(result.differences) > _SHOWN:
        lines.append(f"DIFFERS  And {len(result.differences) - _SHOWN:,} more.")
    say("\n".join(lines + [f"note     {note}" for note in result.notes]))
    if result.differences:
        say(f"{arguments.report} does NOT hold.")
        return 1
    if not result.refitted:
        raise FitsheetError(
            "It carries only the hash of its data, so it was not refitted.",
            "Give the data file with --data.",
        )
    say(f"{arguments.report} holds. This shows that it is consistent, not who made it.")
    return 0
