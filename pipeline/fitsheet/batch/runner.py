"""A whole run: rebuild what changed, withdraw what is stale, and index the rest."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from fitsheet.batch.discover import Found, Item, discover
from fitsheet.batch.execute import Cluster, Local
from fitsheet.batch.fingerprint import fingerprint, software
from fitsheet.batch.job import Job, Outcome, guarded
from fitsheet.batch.layout import INDEX, SUMMARY
from fitsheet.batch.pool import usable_cores
from fitsheet.batch.status import FileResult, Listing, Progress, RunResult, State
from fitsheet.batch.store import Record, Store
from fitsheet.config.look import Look, read_look
from fitsheet.config.reader import read_config
from fitsheet.config.settings import digest
from fitsheet.config.specs import Config
from fitsheet.errors import ConfigError, FitsheetError, OutputError
from fitsheet.notation import natural_order
from fitsheet.stages import FORMATS, UNKNOWNS
from fitsheet.stages.source import hash_source, now


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    out: Path | None = None
    formats: tuple[str, ...] = FORMATS
    jobs: int | None = None
    force: bool = False
    scheduler: str | None = None
    timeout: float = 600


def default_out(config: Path) -> Path:
    return Path("reports") / config.stem


def run_config(
    path: Path, options: Options, progress: Progress = lambda result, total: None
) -> RunResult:
    config, folder, created = read_config(path), Path(os.path.abspath(path)).parent, now()  # noqa: PTH100
    if (options.jobs is not None and options.jobs < 1) or not options.timeout > 0:
        raise ConfigError("`jobs` and `timeout` must be above zero.")
    look, found = read_look(config.report, folder), discover(config, folder)
    store = Store(options.out or default_out(path))
    protect_inputs(found.items, store)
    result = RunResult(store.folder, problems=list(found.unreachable.values()))
    with store.locked():
        scratch = str(store.scratch.absolute())
        workers = Local(options.jobs or usable_cores(), scratch, options.timeout)
        if options.scheduler:
            workers = Cluster(options.scheduler, scratch, options.timeout)
        store.log("start", config=path.name, files=len(found.items))
        with closing(workers):
            run = _Run(store, workers, look, options, created, result, progress, len(found.items))
            try:
                run.withdraw_orphans(found)
                run.build(found.items)
                if found.items:  # With no data in reach, everything stays as it was.
                    run.index(config)
            except OutputError as error:
                result.problems.append(str(error))
            except KeyboardInterrupt:
                store.log("interrupted")
                raise
        for problem in result.problems:
            store.log("problem", message=problem)
        store.log(
            "finish", exit_code=result.exit_code, files=Counter(file.state for file in result.files)
        )
    return result


def protect_inputs(items: Sequence[Item], store: Store) -> None:
    """Refuse an output folder in which one of our names is an input's."""
    out = store.folder.resolve()
    endings = (*FORMATS, UNKNOWNS, SUMMARY)
    at_risk = {item.path.resolve(): item for item in items if item.path.name.endswith(endings)}
    if at_risk:
        names = [
            f"{name}.{suffix}"
            for name in (INDEX, *(i.name for i in items))
            for suffix in (*FORMATS, UNKNOWNS)
        ]
        for item in filter(None, (at_risk.get(out / name) for name in (SUMMARY, *names))):
            raise ConfigError(
                f"An output would take the place of the input {item.shown}.",
                "Choose another --out.",
            )


@dataclass(slots=True)
class _Run:
    store: Store
    workers: Local
    look: Look
    options: Options
    created: datetime
    result: RunResult
    progress: Progress
    total: int

    def withdraw_orphans(self, found: Found) -> None:
        """A report whose data has gone is stale, unless its whole folder is merely out of reach."""
        current = {item.name for item in found.items}
        for record in list(self.store.records.values()):
            if record.name in current or not record.datasets:
                continue
            if found.unreachable.keys() & record.datasets or not found.items:
                self.result.files.append(_from_record(record, "unchanged"))
            else:
                self.store.withdraw(record.name)
                self.note(FileResult(source=record.source, state="superseded"))

    def build(self, items: Sequence[Item]) -> None:
        distinct = {id(item.settings): item.settings for item in items}
        fingerprints = {key: fingerprint(settings, self.look) for key, settings in distinct.items()}
        jobs = []
        for item in items:
            record = self.current(item, fingerprints[id(item.settings)])
            if record and set(self.options.formats) <= set(record.suffixes):
                self.note(_from_record(record, "unchanged"))
            else:
                # Formats that are still good are made again too, so that one report's files agree.
                wanted = {*self.options.formats, *(record.suffixes if record else ())}
                formats = tuple(name for name in FORMATS if name in wanted)
                jobs.append(Job(item=item, look=self.look, formats=formats, created=self.created))
        for job, outcome in self.workers.outcomes(jobs):
            try:
                done = self.settle(job.item, outcome, fingerprints[id(job.item.settings)])
            except OutputError as error:
                done = FileResult(source=job.item.shown, state="error", error=str(error))
                with suppress(OutputError):
                    self.store.withdraw(job.item.name)
            self.note(done, outcome.trace)

    def current(self, item: Item, wanted: str) -> Record | None:
        """Return the record of a report that is whole and was made from these very inputs."""
        record = self.store.records.get(item.name)
        if (
            self.options.force
            or not record
            or (record.fingerprint, record.source) != (wanted, item.shown)
        ):
            return None
        with suppress(FitsheetError):  # The job will say what is wrong with the file.
            if self.store.is_whole(record) and record.sha256 == hash_source(item.path):
                return record
        return None

    def settle(self, item: Item, outcome: Outcome, made_with: str) -> FileResult:
        if outcome.waiting:
            return FileResult(source=item.shown, state="waiting", error=outcome.error)
        if not outcome.verdict:
            self.store.withdraw(item.name)
            return FileResult(source=item.shown, state="error", error=outcome.error)
        record = Record(
            name=item.name,
            source=item.shown,
            datasets=[analysis.name for analysis in item.settings.analyses],
            suffixes=list(outcome.files),
            fingerprint=made_with,
            sha256=outcome.sha256,
            verdict=outcome.verdict,
            rows=outcome.rows,
        )
        # A PDF that fails every night must not send the same HTML to superseded/ every night.
        if not (outcome.error and record == self.current(item, made_with)):
            self.store.publish(record, outcome.files)
        return _from_record(record, "written", outcome.error)

    def note(self, file: FileResult, trace: str = "") -> None:
        self.result.files.append(file)
        if file.state != "unchanged" or file.errors or file.verdict == "fail":
            details = {"verdict": file.verdict, "errors": file.errors, "trace": trace}
            self.store.log(
                file.state,
                file=file.source,
                **{key: value for key, value in details.items() if value},
            )
        self.progress(file, self.total)

    def index(self, config: Config) -> None:
        self.result.files.sort(key=lambda file: natural_order(file.source))
        files = [file for file in self.result.files if file.state != "superseded"]
        content = [(f.source, f.name, f.suffixes, f.rows, f.error) for f in files]
        heading = [config.title, config.report.model_dump(), self.look.logo, self.look.stylesheet]
        wanted = digest([content, self.result.problems, heading, software()])
        old, with_pdf = self.store.records.get(INDEX), "pdf" in self.options.formats
        whole = old and self.store.is_whole(old) and (self.store.folder / SUMMARY).is_file()
        if old and whole and old.fingerprint == wanted and ("pdf" in old.suffixes or not with_pdf):
            return
        listing = Listing(
            config.title,
            config.report,
            self.look,
            self.created,
            files,
            self.result.problems,
            with_pdf,
        )
        made = self.workers.call(_make_index, listing)
        if made.error:
            self.result.problems.append(f"The index: {made.error}")
        if made.files:
            self.store.publish_index(Record(name=INDEX, fingerprint=wanted), made.files)


def _make_index(listing: Listing) -> Outcome:
    from fitsheet.batch.index import make_index

    return guarded(lambda: make_index(listing))


def _from_record(record: Record, state: State, error: str = "") -> FileResult:
    return FileResult(
        source=record.source,
        state=state,
        verdict=record.verdict,
        error=error,
        name=record.name,
        suffixes=record.suffixes,
        rows=record.rows,
    )
