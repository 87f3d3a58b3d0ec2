"""Filling the templates."""

import re
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any
from urllib.parse import quote

from jinja2 import (
    ChoiceLoader,
    DictLoader,
    Environment,
    PackageLoader,
    StrictUndefined,
    Template,
    TemplateError,
)
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from fitsheet.config.look import Look
from fitsheet.errors import RenderError
from fitsheet.report.tables import STATUS_WORDS, Cell, pasteable, symbols, words_of
from fitsheet.typesetting.direction import marked_names
from fitsheet.typesetting.glyphs import legible, without_private

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


@cache
def asset(name: str) -> Markup:
    return Markup((files("fitsheet.templates") / name).read_text(encoding="utf-8"))


@lru_cache(maxsize=8)
def _environment(override: str) -> Environment:
    """The sandbox keeps a lab's own template from running code."""
    own = DictLoader({"report.html": override} if override else {})
    environment = (SandboxedEnvironment if override else Environment)(
        loader=ChoiceLoader([own, PackageLoader("fitsheet.templates", ".")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "attributes": Cell.attributes,
        "symbols": symbols,
        "words_of": words_of,
        "pasteable": pasteable,
        "svg_url": lambda svg: f"data:image/svg+xml,{quote(svg)}",
    }
    environment.globals |= {"words": STATUS_WORDS}
    return environment


def template(name: str, override: str = "") -> Template:
    try:
        return _environment(override).get_template(name)
    except TemplateError as error:
        raise RenderError(
            f"The template {name}, line {getattr(error, 'lineno', 1)}: {error}."
        ) from None


def fill(name: str, look: Look, *, for_pdf: bool, **values: Any) -> str:
    """Return a page. The PDF's stylesheet is parsed once elsewhere, so only the HTML embeds one."""
    override = look.template if name == "report.html" else ""
    styles = (
        ""
        if for_pdf
        else asset("common.css")
        + asset("screen.css")
        + Markup(look.stylesheet.replace("</", "<\\/"))
    )
    try:
        page = template(name, override).render(
            for_pdf=for_pdf, styles=styles, logo=look.logo, **values
        )
    except Exception as error:
        if not override or isinstance(error, RenderError):
            raise
        raise RenderError(
            f"The template {name} failed: {error}.", "Correct it, or remove it."
        ) from None
    page = marked_names(_UNPRINTABLE.sub("\ufffd", page))
    return legible(page) if for_pdf else without_private(page)
