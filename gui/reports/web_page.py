"""A report as one HTML file that runs no script and fetches nothing."""

from base64 import b64encode

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from gui.reports.document import Document, printable
from gui.reports.paper import FAMILIES
from gui.theme import RESOURCES
from resources.language import SPOKEN
from resources.messages import _
from resources.themes import THEMES


def web_page(document: Document) -> str:
    templates = Environment(
        loader=FileSystemLoader(RESOURCES / "reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        text=printable,
        kind=lambda block: type(block).__name__,
        base64=lambda content: b64encode(content).decode(),
    )
    return templates.get_template("report.html").render(
        document=document,
        colours=THEMES["light"],
        families=FAMILIES,
        badge=_("SIMULATED"),
        language=SPOKEN.replace("_", "-"),
    )
