"""The result of one data file, which feeds the JSON, the pages and the terminal."""

from collections.abc import Mapping
from dataclasses import dataclass

from fitsheet.results.data import Reading
from fitsheet.results.data import Source as Source
from fitsheet.results.fit import Fit
from fitsheet.results.model import ModelResult, Verdict, model_title
from fitsheet.results.privacy import Quoting
from fitsheet.results.selection import Selection


@dataclass(frozen=True, slots=True, kw_only=True)
class Failure:
    """A model or group that could not be fitted."""

    name: str
    group: Mapping[str, str]
    message: Quoting[str]

    @property
    def title(self) -> str:
        return model_title(self.name, self.group)


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    schema: int
    id: str
    title: str
    created: str
    source: Source  # Of a combined report: its name, and a hash of `sources`.
    sources: tuple[Source, ...]
    settings_sha256: str
    attached: Mapping[str, str]  # Name -> SHA-256, for the settings and data in the PDF.
    rows_withheld: bool  # By `attach_data: false`.
    software: Mapping[str, str]
    verdict: Verdict
    readings: tuple[Reading, ...]
    models: tuple[ModelResult, ...]
    failures: tuple[Failure, ...]

    @property
    def single(self) -> bool:
        return len(self.models) == 1 and not self.failures


@dataclass(frozen=True, slots=True)
class Fitted:
    """A model's result, with the fit from which its charts are drawn."""

    result: ModelResult
    fit: Fit
    selection: Selection
