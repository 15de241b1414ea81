"""Rendering the templates in assets/. A page is a single file that works offline."""

from importlib.resources import files
from typing import Any

import jinja2
import orjson
from markupsafe import Markup

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999", "#882255", "#999933")
"""Okabe and Ito's palette, which colour-blind readers can tell apart, and two of Paul Tol's, so that ten differ."""


def _asset(name: str) -> Markup:
    return Markup((files("tdtlab.report") / "assets" / name).read_text(encoding="utf-8"))


def _plotly() -> Markup:
    from plotly.offline import get_plotlyjs

    return Markup(get_plotlyjs())


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("tdtlab.report", "assets"),
    autoescape=jinja2.select_autoescape(disabled_extensions=["tex"], default=True),
    trim_blocks=True,
    undefined=jinja2.StrictUndefined,
)


def script_data(data: Any) -> Markup:
    """JSON that cannot end its script element, whatever text it holds."""
    return Markup(
        orjson.dumps(data, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS).decode().replace("<", "\\u003c")
    )


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(asset=_asset, plotly=_plotly, **values)
