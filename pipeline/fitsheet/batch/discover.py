"""Finding the files that a config names, and giving each report a name of its own."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from fitsheet.batch.layout import RESERVED_NAMES, STATE, is_output
from fitsheet.config.settings import Analysis, Settings
from fitsheet.config.specs import Config, ExclusionSpec, TableSpec
from fitsheet.errors import ConfigError, nearest
from fitsheet.notation import natural_order

_WILDCARD = re.compile(r"[*?[]")
_LEFT_BY_PROGRAMS = re.compile(
    r"^\.|^~\$|~$|\.(?:tmp|part|crdownload|bak|swp)$|^(?:thumbs\.db|desktop\.ini)$"
)
_NOT_DATA = re.compile(
    r"\.(?:pdf|html?|json|jsonl|ya?ml|md|docx?|odt|pptx?|png|jpe?g|gif|svg|tiff?|bmp|zip|gz|7z|py|r|css|js|ini|exe|lnk)$"
    r"|^(?:readme|licen[cs]e)\b"
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    path: Path
    shown: str  # The path as outputs give it, which is never absolute.
    name: str  # Of its report within the output folder, without a suffix.
    settings: Settings


@dataclass(frozen=True, slots=True)
class Found:
    items: list[Item]
    unreachable: dict[str, str]  # Dataset -> why its files cannot all be seen.


def discover(config: Config, folder: Path) -> Found:
    """`folder` is the config's, and absolute."""
    datasets: dict[Path, list[str]] = defaultdict(list)
    exclusions: dict[tuple[str, Path], list[ExclusionSpec]] = defaultdict(list)
    bases, unreachable = [], {}
    for name, spec in config.datasets.items():
        base, pattern = _split(
            Path(os.path.normpath(folder / Path(spec.path.replace("\\", "/")).expanduser()))
        )
        bases.append(base)
        try:
            paths = list(
                dict.fromkeys(_walk(base, pattern, _output_folder_above(base), frozenset()))
            )
        except OSError as error:
            paths, unreachable[name] = (
                [],
                f"Dataset {name!r}: a folder cannot be read ({error.strerror}). Is it mounted?",
            )
        if not paths:
            unreachable.setdefault(
                name,
                f"Dataset {name!r} matches no file. Check its path, which is relative "
                "to the config.",
            )
        for path in paths:
            datasets[path].append(name)
        for entry in spec.exclude if paths else ():
            exclusions[name, _excluded_file(name, entry, paths, folder, base)].append(entry)

    root = Path(os.path.commonpath(bases))
    paths = sorted(datasets, key=natural_order)
    mirrored = {path: _printable(path.relative_to(root).as_posix()) for path in paths}
    names = report_names(list(mirrored.values()))
    within = _printable(root.relative_to(folder).as_posix()) if root.is_relative_to(folder) else "."
    shared: dict[tuple[str, ...], Settings] = {}
    items = []
    for path, name in zip(paths, names, strict=True):
        own = {dataset: exclusions.get((dataset, path), []) for dataset in datasets[path]}
        settings = None if any(own.values()) else shared.get(tuple(own))
        settings = settings or _settings(config, own)
        if not any(own.values()):
            shared[tuple(own)] = settings
        items.append(
            Item(
                path=path,
                shown=str(PurePosixPath(within, mirrored[path])),
                name=name,
                settings=settings,
            )
        )
    return Found(items, unreachable)


def report_names(paths: list[str]) -> list[str]:
    """Drop the suffix, unless two reports would then collide on any kind of file system."""

    def key(name: str) -> str:
        return unicodedata.normalize("NFC", name).casefold()

    stems = [
        re.sub(r"(?i)^(superseded)/", r"\1_/", str(PurePosixPath(p).with_suffix(""))) for p in paths
    ]
    uses = Counter(map(key, [*stems, *RESERVED_NAMES]))
    taken, names = set(uses), []
    for path, name in zip(paths, stems, strict=True):
        if uses[key(name)] > 1:
            base = name = f"{name}_{PurePosixPath(path).suffix[1:]}"
            number = 1
            while key(name) in taken:
                number += 1
                name = f"{base}_{number}"
            taken.add(key(name))
        names.append(name)
    return names


def _printable(text: str) -> str:
    """A file name need not be valid UTF-8, but everything that we write must be."""
    return os.fsencode(text).decode(errors="replace")


def _settings(config: Config, exclusions: dict[str, list[ExclusionSpec]]) -> Settings:
    analyses = []
    for name, entries in exclusions.items():
        table = config.datasets[name].model_dump(exclude={"path", "exclude"})
        own = [entry.model_copy(update={"file": None}) for entry in entries]
        analyses.append(
            Analysis(
                name=name,
                table=TableSpec(**table, exclude=tuple(own)),
                models=config.models_of(name),
            )
        )
    report = config.report.model_dump(exclude={"logo", "templates"})
    return Settings(title=config.title, **report, analyses=tuple(analyses))


def _excluded_file(
    dataset: str, entry: ExclusionSpec, paths: list[Path], folder: Path, base: Path
) -> Path:
    if entry.file is None:
        if len(paths) > 1:
            raise ConfigError(
                f"Dataset {dataset!r} has several files, so each `exclude` entry needs a `file`."
            )
        return paths[0]
    for start in (folder, base):
        if (path := Path(os.path.normpath(start / entry.file.replace("\\", "/")))) in paths:
            return path
    hint = nearest(entry.file, (os.path.relpath(path, folder) for path in paths[:2000]))
    raise ConfigError(
        f"`exclude` names {entry.file!r}, which is not a file of dataset {dataset!r}.", hint
    )


def _split(path: Path) -> tuple[Path, tuple[str, ...]]:
    """Return the folder to search and the pattern. A name that exists is never a pattern."""
    if os.path.isdir(path):  # noqa: PTH112 - unlike Path's, it never raises
        return path, ("**", "*")
    base = path.parent
    while _WILDCARD.search(str(base)) and not os.path.isdir(base):  # noqa: PTH112
        base = base.parent
    return base, path.relative_to(base).parts


def _output_folder_above(folder: Path) -> Path | None:
    return next((parent for parent in folder.parents if os.path.isdir(parent / STATE)), None)  # noqa: PTH112


def _walk(
    folder: Path, pattern: tuple[str, ...], out: Path | None, above: frozenset[int]
) -> Iterator[Path]:
    """`out` is the output folder that we are in, and `above` guards against links in a circle."""
    if (inode := folder.stat().st_ino) and inode in above:
        return
    with os.scandir(folder) as scan:
        entries = list(scan)
    if any(entry.name == STATE for entry in entries):
        out = folder
    deep = pattern[0] == "**"
    part, *rest = pattern[deep:] or ("*",)
    exact = not deep and any(entry.name == part for entry in entries)
    for entry in entries:
        path, name = folder / entry.name, entry.name.casefold()
        if not exact and (_LEFT_BY_PROGRAMS.search(name) or (out and is_output(path, out))):
            continue
        # Instruments write .CSV as often as .csv.
        wanted = entry.name == part if exact else fnmatchcase(name, part.casefold())
        if entry.is_dir():
            if deep:
                yield from _walk(path, pattern, out, above | {inode})
            if wanted and rest:
                yield from _walk(path, tuple(rest), out, above | {inode})
        elif (
            wanted and not rest and (exact or not part.endswith("*") or not _NOT_DATA.search(name))
        ):
            yield path
