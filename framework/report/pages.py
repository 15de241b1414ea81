"""Pages: single files that work offline."""

import functools
from importlib.resources import files
from typing import Any

import jinja2
import orjson
from markupsafe import Markup

COLOURS = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
    "#000000",
    "#999999",
)  # Okabe and Ito
_ASSETS = files("tdtlab.report") / "assets"


@functools.cache
def _environment() -> jinja2.Environment:
    loader = jinja2.FunctionLoader(lambda name: (_ASSETS / name).read_text(encoding="utf-8"))
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    environment.globals |= {
        "asset": lambda name: Markup((_ASSETS / name).read_text(encoding="utf-8")),
        "plotly": _plotly,
    }
    return environment


def _plotly() -> Markup:
    from plotly.offline import get_plotlyjs

    return Markup(get_plotlyjs())


def script_data(data: Any) -> Markup:
    """JSON that cannot end its script element, whatever text it holds."""
    return Markup(
        orjson.dumps(data, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS).decode().replace("<", "\\u003c")
    )


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)
