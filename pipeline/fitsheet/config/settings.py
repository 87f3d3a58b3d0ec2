"""The part of a config that one data file's report depends on. It holds no paths."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from fitsheet.config.reader import validate
from fitsheet.config.specs import ModelSpec, Paper, Spec, TableSpec
from fitsheet.errors import ConfigError, nearest


class Analysis(Spec):
    """One dataset and the models fitted to it."""

    name: str
    table: TableSpec
    models: dict[str, ModelSpec]


class Settings(Spec):
    title: str = ""
    laboratory: str = ""
    author: str = ""
    paper: Paper = "a4"
    attach_data: bool = True
    analyses: tuple[Analysis, ...]

    def as_json(self) -> dict[str, Any]:
        """Return every setting, with the defaults filled in."""
        return self.model_dump(mode="json", exclude_none=True)


def digest(value: object) -> str:
    """Return the SHA-256 of a JSON value."""
    return hashlib.sha256(json.dumps(value, separators=(",", ":")).encode()).hexdigest()


def single_model(formula: str, keys: Mapping[str, Any]) -> Settings:
    """Return the settings for one fit, from a config's model, dataset and report keys together."""
    table = {key: value for key, value in keys.items() if key in TableSpec.model_fields}
    report = {key: value for key, value in keys.items() if key in Settings.model_fields}
    model = {key: value for key, value in keys.items() if key not in table | report}
    for key in model.keys() - ModelSpec.model_fields.keys():
        known = [*ModelSpec.model_fields, *TableSpec.model_fields, *Settings.model_fields]
        raise ConfigError(f"Unknown key {key!r}.", nearest(key, known))
    analysis = {"name": "data", "table": table, "models": {"fit": {"formula": formula, **model}}}
    return validate(Settings, {**report, "analyses": [analysis]})
