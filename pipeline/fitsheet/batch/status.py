"""What a run tells its caller, and its index."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from fitsheet.batch.job import Row
from fitsheet.config.look import Look
from fitsheet.config.specs import ReportSpec

State = Literal["written", "unchanged", "error", "waiting", "superseded"]


@dataclass(frozen=True, slots=True, kw_only=True)
class FileResult:
    """What became of one data file."""

    source: str
    state: State
    verdict: str = ""
    error: str = ""
    name: str = ""
    suffixes: Sequence[str] = ()
    rows: Sequence[Row] = ()

    @property
    def errors(self) -> list[str]:
        unfitted = [
            f"{row['title']}: {row['reason']}" for row in self.rows if row["verdict"] == "error"
        ]
        return [self.error, *unfitted] if self.error else unfitted


@dataclass(frozen=True, slots=True)
class RunResult:
    out: Path
    files: list[FileResult] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # Of the run, not of one file.

    @property
    def exit_code(self) -> int:
        if self.problems or any(file.errors for file in self.files):
            return 3
        return int(any(file.verdict == "fail" for file in self.files))


Progress = Callable[[FileResult, int], None]  # Also given how many files there are.


@dataclass(frozen=True, slots=True)
class Listing:
    """All that the index is made from."""

    title: str
    spec: ReportSpec
    look: Look
    created: datetime
    files: Sequence[FileResult]
    problems: Sequence[str]
    with_pdf: bool
