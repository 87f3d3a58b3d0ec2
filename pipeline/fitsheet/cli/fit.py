"""`fitsheet fit`."""

from argparse import Namespace
from contextlib import ExitStack, closing
from typing import Any

from fitsheet.batch.discover import Item, report_names
from fitsheet.batch.execute import Local
from fitsheet.batch.job import Job
from fitsheet.batch.pool import usable_cores
from fitsheet.batch.runner import protect_inputs
from fitsheet.batch.store import Record, Store
from fitsheet.cli.output import complain, say
from fitsheet.config.look import Look
from fitsheet.config.settings import single_model
from fitsheet.errors import ConfigError, FitsheetError
from fitsheet.stages import read_formats
from fitsheet.stages.source import now

_KEYS = (
    *("weights", "family", "trials", "group_by", "missing", "calibration"),
    *("sheet", "encoding", "delimiter", "decimal", "header_line", "date_order"),
)


def execute(arguments: Namespace) -> int:
    path, formats = arguments.file, read_formats(arguments.format)
    settings = single_model(arguments.formula, _keys(arguments))
    if not path.is_file():
        raise ConfigError(
            f"{path} is not a file.",
            "For a folder, write a config and use `fitsheet run`." * path.is_dir(),
        )
    item = Item(path=path, shown=path.name, name=report_names([path.name])[0], settings=settings)
    job = Job(
        item=item,
        look=Look(),
        formats=formats if arguments.out else (),
        created=now(),
        with_text=True,
    )
    with ExitStack() as stack:
        if store := Store(arguments.out) if arguments.out else None:
            protect_inputs([item], store)
            stack.enter_context(store.locked())
        workers = Local(
            usable_cores(), str(store.scratch.absolute()) if store else None, arguments.timeout
        )
        ((_, outcome),) = stack.enter_context(closing(workers)).outcomes([job])
        if store and outcome.files:
            store.publish(Record(name=item.name, source=item.shown), outcome.files)
            complain(
                f"Wrote {', '.join(str(store.path(item.name, suffix)) for suffix in outcome.files)}"
            )
    if outcome.text:
        say(outcome.text)
    if outcome.error:
        raise FitsheetError(f"{path}: {outcome.error}", outcome.trace)
    return (
        3
        if any(row["verdict"] == "error" for row in outcome.rows)
        else int(outcome.verdict == "fail")
    )


def _keys(arguments: Namespace) -> dict[str, Any]:
    where: dict[str, list[str]] = {}
    for condition in arguments.where:
        cut = min((at for sign in "=<>!" if (at := condition.find(sign)) > 0), default=0)
        if not cut:
            raise ConfigError(f"--where {condition!r} should read like Type=Std or 'conc>=0.1'.")
        where.setdefault(condition[:cut], []).append(condition[cut:].lstrip("="))
    return {key: value for key in _KEYS if (value := getattr(arguments, key)) is not None} | {
        "where": where
    }
