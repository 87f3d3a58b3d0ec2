"""The output folder: its lock, its record of reports, its log, and writes that lose nothing."""

import errno
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from fitsheet.batch.job import Row
from fitsheet.batch.layout import STATE, SUMMARY, SUPERSEDED
from fitsheet.errors import BusyError, ConfigError, OutputError

_LOCK_WAIT = 0.25  # Enough for the workers of a run that was just killed to go.


@dataclass(frozen=True, kw_only=True)
class Record:
    """What is known of one report. Without a fingerprint, its files are due to be replaced."""

    name: str
    source: str = ""
    datasets: list[str] = field(default_factory=list)
    suffixes: list[str] = field(default_factory=list)
    fingerprint: str = ""
    sha256: str = ""
    verdict: str = ""
    rows: list[Row] = field(default_factory=list)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder, self._state = folder, folder / STATE
        self.scratch = self._state / "scratch"
        self.records: dict[str, Record] = {}
        self._journal = self._state / "reports.jsonl"

    @contextmanager
    def locked(self) -> Iterator[None]:
        lock = FileLock(self._state / "lock", fallback_to_soft=False)
        try:
            self._state.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=_LOCK_WAIT)
        except Timeout:
            raise BusyError(
                f"Another run is writing to {self.folder}.", "Wait for it to finish."
            ) from None
        except OSError as error:
            kind = OutputError if error.errno in (errno.ENOSPC, errno.EDQUOT) else ConfigError
            raise kind(
                f"Cannot write to {self.folder}: {error.strerror}.", "Choose another --out."
            ) from None
        try:
            with _writing("the output folder"):
                shutil.rmtree(self.scratch, ignore_errors=True)
                self.scratch.mkdir(exist_ok=True)
                self._read_journal()
            yield
        finally:
            shutil.rmtree(self.scratch, ignore_errors=True)
            lock.release()

    def is_whole(self, record: Record) -> bool:
        return all(self.path(record.name, suffix).is_file() for suffix in record.suffixes)

    def path(self, name: str, suffix: str) -> Path:
        return self.folder / f"{name}.{suffix}"

    def publish(self, record: Record, files: Mapping[str, bytes]) -> None:
        """Each file appears whole or not at all, and old and new ones are never side by side."""
        old = self.records.get(record.name, Record(name=record.name))
        with _writing(record.name):
            staged = {suffix: self._stage(suffix, content) for suffix, content in files.items()}
            # Noted first, so that a run killed from here on leaves no file that we have forgotten.
            unsettled = replace(
                record,
                suffixes=sorted({*old.suffixes, *files}),
                fingerprint="",
                verdict="",
                rows=[],
            )
            self._note(unsettled)
            self._supersede(unsettled, files)
            for suffix, path in staged.items():
                target = self.path(record.name, suffix)
                target.parent.mkdir(parents=True, exist_ok=True)
                path.replace(target)
            self._note(replace(record, suffixes=list(files)))

    def withdraw(self, name: str) -> bool:
        """Move a report under superseded/, and say whether there was one."""
        if (record := self.records.get(name)) is None:
            return False
        with _writing(name):
            self._supersede(record, {})
            self._note(Record(name=name))
        return True

    def publish_index(self, record: Record, files: Mapping[str, bytes]) -> None:
        """Only the cover sheet is kept when replaced, and any file there that we did not write."""
        with _writing("the index"):
            ours = record.name in self.records
            self._supersede(replace(record, suffixes=["pdf"] if ours else ["pdf", "html"]), files)
            if not ours:
                self._supersede(Record(name=Path(SUMMARY).stem, suffixes=["csv"]), files)
            self._note(replace(record, suffixes=["html"], fingerprint=""))
            for suffix, content in files.items():
                target = (
                    self.folder / SUMMARY if suffix == "csv" else self.path(record.name, suffix)
                )
                self._stage(suffix, content).replace(target)
            self._note(replace(record, suffixes=[suffix for suffix in files if suffix != "csv"]))

    def log(self, event: str, **details: Any) -> None:
        entry = {"time": datetime.now(UTC).isoformat(timespec="seconds"), "event": event, **details}
        with suppress(OSError):  # A full disk is reported by the write that it stopped.
            _append(self._state / "log.jsonl", entry)

    def _stage(self, suffix: str, content: bytes) -> Path:
        path = self.scratch / f"{suffix}.part"
        with path.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        return path

    def _supersede(self, record: Record, coming: Mapping[str, bytes]) -> None:
        paths = {s: path for s in record.suffixes if (path := self.path(record.name, s)).is_file()}
        paths = {
            s: path
            for s, path in paths.items()
            if s not in coming or path.read_bytes() != coming[s]
        }
        if not paths:
            return
        made = datetime.fromtimestamp(min(path.stat().st_mtime for path in paths.values()), UTC)
        stem = name = f"{SUPERSEDED}/{record.name}.{made:%Y%m%dT%H%M%SZ}"
        number = 1
        while any(self.path(name, suffix).exists() for suffix in paths):
            number += 1
            name = f"{stem}-{number}"
        for suffix, path in paths.items():
            self.path(name, suffix).parent.mkdir(parents=True, exist_ok=True)
            path.rename(self.path(name, suffix))

    def _note(self, record: Record) -> None:
        _append(self._journal, vars(record))
        self._remember(record)

    def _remember(self, record: Record) -> None:
        self.records[record.name] = record
        if not record.suffixes:
            del self.records[record.name]

    def _read_journal(self) -> None:
        lines = self._journal.read_bytes().splitlines() if self._journal.exists() else []
        for line in lines:
            with suppress(ValueError, TypeError):  # A line torn by a kill: its report is rebuilt.
                self._remember(Record(**json.loads(line)))
        if len(lines) > 3 * len(self.records):
            current = "".join(json.dumps(vars(record)) + "\n" for record in self.records.values())
            self._stage("jsonl", current.encode()).replace(self._journal)


def _append(path: Path, entry: Mapping[str, Any]) -> None:
    with path.open("a+b") as file:
        # Finish any line that a full disk cut short, so that it spoils no other.
        torn = file.tell() and file.seek(-1, os.SEEK_END) >= 0 and file.read(1) != b"\n"
        file.write((b"\n" if torn else b"") + json.dumps(entry).encode() + b"\n")


@contextmanager
def _writing(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"Cannot write {what}: {error.strerror}.", "The next run will try again."
        ) from None
