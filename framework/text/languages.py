"""The languages that text can be analysed in."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from tdtlab.errors import unknown

_CODES = (
    "ar arabic hy armenian eu basque ca catalan cs czech da danish nl dutch en english eo esperanto et estonian "
    "fi finnish fr french de german el greek hi hindi hu hungarian id indonesian ga irish it italian lt lithuanian "
    "ne nepali no norwegian fa persian pl polish pt portuguese ro romanian ru russian sr serbian st sesotho "
    "es spanish sv swedish ta tamil tr turkish yi yiddish zh chinese ja japanese und other"
)
_BY_CODE = dict(zip(_CODES.split()[::2], _CODES.split()[1::2], strict=True))


def _language(given: Any) -> str:
    name = _BY_CODE.get(str(given).casefold(), str(given).casefold())
    if name not in _BY_CODE.values():
        raise ValueError(unknown("language", given, _BY_CODE.values()))
    return name


Language = Annotated[str, BeforeValidator(_language)]
