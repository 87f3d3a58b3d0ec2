"""Checking the attached results against a refit, and the attached data against the data file."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from fitsheet import pipeline
from fitsheet.config.settings import Settings
from fitsheet.errors import FitsheetError
from fitsheet.notation import lines
from fitsheet.report.carried import COLUMNS, RESULTS, SETTINGS, carry_data, read_carried
from fitsheet.results.data import Dataset
from fitsheet.source import Inputs
from fitsheet.verify import judgement, migrations, original, sources
from fitsheet.verify.compare import ABSENT, Mismatch, mismatches
from fitsheet.verify.outcome import Verification
from fitsheet.verify.places import describe
from fitsheet.verify.refit import refit

_REFITS = "Refitting gives the attached results."
_ATTACHED = "That the attached data are the file’s values"
_SAME_VALUES = "The attached data are that file’s values."


def check_results(
    files: Mapping[str, bytes],
    content: bytes | None,
    result: Verification,
    data: Path | None = None,
) -> None:
    """`content` is the data file, if the reviewer gave one."""
    stored, spec = json.loads(files[RESULTS]), json.loads(files[SETTINGS])
    given = _reported_data(content, data, stored, spec, result)
    result.needs_data = given is None and COLUMNS not in files
    (_check_earlier if result.release else _check_current)(files, given, stored, spec, result)


def _reported_data(
    content: bytes | None, data: Path | None, stored: Any, spec: Any, result: Verification
) -> bytes | Inputs | None:
    """Return what the reviewer gave, if it is what was reported."""
    several = any(one["path"] != stored["source"]["path"] for one in stored.get("sources", ()))
    if data and (several or content is None):
        inputs = sources.find_inputs(stored, content, data, Settings.model_validate(spec), result)
        return inputs if several or not inputs else inputs.read(inputs.members[0])
    if content is None:
        return None
    if hashlib.sha256(content).hexdigest() != stored["source"]["sha256"]:
        name = stored["source"]["path"]
        result.differences.append(
            f"The data file is not the {name} that was reported: its SHA-256 differs."
        )
        return None
    result.confirmed.append("The data file is the one that was reported, by its SHA-256.")
    return content


def _check_current(
    files: Mapping[str, bytes],
    content: bytes | Inputs | None,
    stored: Any,
    spec: Any,
    result: Verification,
) -> None:
    settings = Settings.model_validate(spec)
    datasets = read_carried(files, settings) if COLUMNS in files else []
    if content is not None:
        read = pipeline.read(content, settings, stored["source"]["path"])
        if datasets and any(dataset.reading.shaping for dataset in read):
            same = "The attached data are what those files give."
            result.add(same, sources.departures(datasets, read))
        elif datasets:
            changed = (name for name, own in carry_data(read).items() if own != files.get(name))
            result.add(
                _SAME_VALUES,
                (
                    f"The attachment {name} does not hold the data file’s values."
                    for name in changed
                ),
            )
        datasets = datasets or read
    if datasets:
        fresh = refit(datasets, settings, stored)
        result.add(_REFITS, (_sentence(one, stored) for one in mismatches(stored, fresh)))
        result.recomputed, result.reproduced = fresh["verdict"], True


def _check_earlier(
    files: Mapping[str, bytes],
    content: bytes | Inputs | None,
    stored: Any,
    spec: Any,
    result: Verification,
) -> None:
    result.add(
        "Its verdicts follow from its findings and limits.", judgement.contradictions(stored, spec)
    )
    result.notes += migrations.migrate_limits(spec, stored)
    result.notes += migrations.migrate_withholding(spec)
    settings = Settings.model_validate(spec)
    attached, today = read_carried(files, settings) if COLUMNS in files else [], []
    try:
        today = (
            [] if content is None else pipeline.read(content, settings, stored["source"]["path"])
        )
    except FitsheetError as error:
        subject = _ATTACHED if attached else "The results"
        result.unconfirmed.append(f"{subject}, as today’s reader refuses the file: {error}")
    read = _as_reported(today, stored, attached, result) if today else []
    if not (datasets := attached or read):
        return
    result.notes += migrations.migrate_weights(spec, stored, [d.columns for d in datasets])
    shared = migrations.shared_blanks(spec, stored)
    result.notes += shared.values()
    fit = partial(
        refit, settings=Settings.model_validate(spec), stored=stored, group_by_group=shared
    )
    excusable = not attached and any(map(original.is_open_to_readings, read, stored["readings"]))
    try:
        fresh = fit(datasets)
    except FitsheetError as error:
        if not excusable:
            raise
        result.unconfirmed.append(f"The results, as today’s reading cannot be fitted: {error}")
        return
    found = list(mismatches(stored, fresh))
    _compare_measured(found, stored, result, excusable=excusable)
    with suppress(FitsheetError):  # Today's verdict is on all that today's reader finds or doubts.
        fresh = fit(today) if today else fresh
    result.notes += judgement.changes([m for m in found if m.judged], stored, fresh)
    result.recomputed = fresh["verdict"]


def _compare_measured(
    found: Sequence[Mismatch], stored: Any, result: Verification, *, excusable: bool
) -> None:
    binding = [m for m in found if judgement.binds_every_release(m, stored)]
    wrong = [_sentence(m, stored) for m in binding]
    if excusable and any(original.is_of_the_input(m.place, stored) for m in binding):
        result.unconfirmed.append(
            "The results, as the report carries no data and this file has cells that releases read "
            f"in different ways. By today’s reading {len(wrong):,} values differ. {wrong[0]}"
        )
    else:
        result.add("Refitting gives every measured value in the attached results.", wrong)
        result.reproduced = True


def _as_reported(
    today: Sequence[Dataset], stored: Any, attached: Sequence[Dataset], result: Verification
) -> list[Dataset]:
    """Take out the lines that the report passed over, and compare the rest with its own data."""
    read = []
    for dataset, reading in zip(today, stored["readings"], strict=True):
        dataset, passed_over = original.as_first_read(dataset, reading)
        read.append(dataset)
        if passed_over:
            result.notes.append(
                f"The report passes over {lines(passed_over)}, which today’s reader takes as data. "
                "Its results were checked without, but the verdict below takes in every row."
            )
    found = [d for pair in zip(attached, read, strict=False) for d in original.departures(*pair)]
    result.unconfirmed += [
        f"{_ATTACHED}, as today’s reader reads the file otherwise: {one.text}."
        for one in found
        if one.explained
    ]
    if attached and not (found and all(one.explained for one in found)):
        result.add(_SAME_VALUES, _unexplained(found))
    return read


def _unexplained(found: Sequence[original.Departure]) -> Iterator[str]:
    for one in (one for one in found if not one.explained):
        yield f"The attached data are not the data file’s values: {one.text}."


def _sentence(mismatch: Mismatch, stored: Mapping[str, Any]) -> str:
    place = describe(mismatch.place, stored)
    if mismatch.stored is ABSENT:
        return f"{place} lacks {mismatch.item}, which refitting gives."
    if mismatch.fresh is ABSENT:
        return f"{place} is in the report, but refitting does not give it."
    return (
        f"{place} is {str(mismatch.stored)[:60]} in the report, but {str(mismatch.fresh)[:60]} on "
        "refitting."
    )
