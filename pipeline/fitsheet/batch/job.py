"""One file's whole job, as a local worker and a Dask worker both run it.

A job writes nothing. It returns its outputs, so a killed or repeated one can do no harm.
The pipeline is imported inside the functions, as the process that hands out jobs does without.
"""

import pickle
import traceback
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from datetime import datetime
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

from fitsheet.batch.discover import Item
from fitsheet.batch.layout import INDEX, file_name
from fitsheet.config.look import Look
from fitsheet.errors import (
    ChangedError,
    FitsheetError,
    OutOfMemoryError,
    RenderError,
    within_memory,
)
from fitsheet.formats import has_pages
from fitsheet.origins import naming
from fitsheet.results.row import IndexRow
from fitsheet.source import UnreadableError, hash_or_nothing, joint_hash, steady

if TYPE_CHECKING:
    from fitsheet.report.draft import Draft

T = TypeVar("T")


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    item: Item
    look: Look
    formats: tuple[str, ...]
    created: datetime
    with_text: bool = False
    indexed: bool = False  # Its folder has an index, to which the report links.


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    files: dict[str, bytes] = field(default_factory=dict)
    sha256: str = ""
    verdict: str = ""  # Empty if there is no report.
    rows: list[IndexRow] = field(default_factory=list)
    error: str = ""  # Why the report, or one of its formats, is missing.
    waiting: bool = False
    refused: bool = False  # The data are at fault, so trying again would not help.
    trace: str = ""  # Of an error that is our own fault, for the log.
    text: str = ""


def run_job(job: Job) -> Outcome:
    return guarded(lambda: _finish(job, *_draft(job)))


def first_half(job: Job) -> bytes | Outcome:
    """The draft travels as bytes, so that the process which passes it on need not import NumPy."""
    return guarded(lambda: pickle.dumps(_draft(job)))


def second_half(job: Job, draft: bytes) -> Outcome:
    return guarded(lambda: _finish(job, *pickle.loads(draft)))


def warm_renderer(job: Job) -> None:
    from fitsheet.report.render import warm_up

    import_module("fitsheet.pipeline")
    warm_up(job.formats, job.look, job.item.settings.paper)


def _draft(job: Job) -> tuple["Draft", Outcome]:
    """The outcome lacks only its files, so a renderer need not import the analyses for the rest."""
    from fitsheet import pipeline
    from fitsheet.report.summary import summary_rows
    from fitsheet.report.terminal import as_text
    from fitsheet.results.data import Source

    item, inputs = job.item, job.item.inputs()
    with nullcontext() if item.members else steady(item.path):
        datasets = pipeline.read(inputs, item.settings)
        own = joint_hash(inputs.hashes) if item.members else inputs.hashes[item.shown]
        examined = pipeline.examine(datasets, item.settings)
        source = Source(path=item.shown, sha256=own)
        draft = pipeline.report(
            examined, source, job.created, pages=has_pages(job.formats), formats=job.formats
        )
    with naming(datasets[0].reading.origins):
        text = as_text(draft.report, item.settings) if job.with_text else ""
    hashes = inputs.hashes
    state = item.state(lambda name, path: hashes.get(name) or hash_or_nothing(path))
    rows = summary_rows(draft.report)
    return draft, Outcome(sha256=state, verdict=draft.report.verdict, rows=rows, text=text)


def _finish(job: Job, draft: "Draft", outcome: Outcome) -> Outcome:
    from fitsheet import pipeline
    from fitsheet.report.links import Whereabouts

    where = Whereabouts(job.item.name, file_name(INDEX, "html") * job.indexed)
    rendered = pipeline.write(draft, job.look, job.formats, where)
    return replace(outcome, files=rendered.files, error=rendered.problem)


def guarded(work: Callable[[], T]) -> T | Outcome:
    """Turn whatever goes wrong in a worker into an outcome that can be reported."""
    try:
        with within_memory():
            return work()
    except FitsheetError as error:
        return Outcome(
            error=str(error),
            waiting=isinstance(error, ChangedError),
            refused=not isinstance(
                error, ChangedError | UnreadableError | RenderError | OutOfMemoryError
            ),
        )
    except OSError as error:  # Such as a full disk, where the renderer unpacks its fonts.
        return Outcome(
            error=f"The system stopped it: {error.strerror}. The next run will try again."
        )
    except Exception as error:
        return Outcome(
            error=(
                f"fitsheet itself failed on this file ({type(error).__name__}). Please report it, "
                "with the log."
            ),
            trace=_without_folders(error),
        )


def _without_folders(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    places = [
        f"{'/'.join(frame.filename.split('/')[-2:])}:{frame.lineno} {frame.name}"
        for frame in frames
    ]
    return "\n".join([*places, repr(error)])
