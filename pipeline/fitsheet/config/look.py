"""The lab's own logo and template overrides, read once so that rendering touches no file."""

import base64
from dataclasses import dataclass
from pathlib import Path

from fitsheet import limits
from fitsheet.config.specs import ReportSpec
from fitsheet.config.text import decode
from fitsheet.errors import ConfigError

OVERRIDES = ("report.html", "extra.css")
_IMAGES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".svg": "svg+xml"}


@dataclass(frozen=True, slots=True)
class Look:
    logo: str = ""  # A data URL.
    template: str = ""
    stylesheet: str = ""

    @property
    def altered(self) -> bool:
        """Whether the pages may hold markup or styles that are not ours."""
        return bool(self.template or self.stylesheet)


def read_look(spec: ReportSpec, folder: Path) -> Look:
    logo, texts = "", ["", ""]
    if spec.logo:
        kind = _IMAGES.get(Path(spec.logo).suffix.lower())
        if kind is None:
            raise ConfigError(f"The logo {spec.logo!r} must be a PNG, JPEG or SVG file.")
        logo = f"data:image/{kind};base64,{base64.b64encode(_read(folder / spec.logo)).decode()}"
    if spec.templates:
        paths = [folder / spec.templates / name for name in OVERRIDES]
        if not any(path.is_file() for path in paths):
            raise ConfigError(
                f"The templates folder {spec.templates!r} holds neither {' nor '.join(OVERRIDES)}."
            )
        texts = [decode(_read(path))[0] if path.is_file() else "" for path in paths]
    return Look(logo, *texts)


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.LOGO_BYTES:
            raise ConfigError(f"{path} is larger than {limits.LOGO_BYTES >> 20} MiB.")
        return path.read_bytes()
    except OSError as error:
        raise ConfigError(
            f"{path}: {error.strerror}.", "Paths are relative to the config."
        ) from None
