"""Pages that stand alone: each is one file, with the site's style inside it."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader

from cgplib.papers.site.building import TEMPLATES as SITE_TEMPLATES

TEMPLATES = Path(__file__).with_name("templates")
_ENVIRONMENT = Environment(
    loader=FileSystemLoader([TEMPLATES, SITE_TEMPLATES]),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)


def page(template: str, **values: Any) -> bytes:
    text = _ENVIRONMENT.get_template(f"{template}.html.jinja").render(**values) + "\n"
    return text.encode(errors="replace")  # A file's name need not be valid Unicode.
