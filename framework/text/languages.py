"""The languages that text can be analysed in."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from tdtlab.errors import unknown

_BY_CODE = {
    "ar": "arabic",
    "hy": "armenian",
    "eu": "basque",
    "ca": "catalan",
    "cs": "czech",
    "da": "danish",
    "nl": "dutch",
    "en": "english",
    "eo": "esperanto",
    "et": "estonian",
    "fi": "finnish",
    "fr": "french",
    "de": "german",
    "el": "greek",
    "hi": "hindi",
    "hu": "hungarian",
    "id": "indonesian",
    "ga": "irish",
    "it": "italian",
    "lt": "lithuanian",
    "ne": "nepali",
    "no": "norwegian",
    "fa": "persian",
    "pl": "polish",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sr": "serbian",
    "st": "sesotho",
    "es": "spanish",
    "sv": "swedish",
    "ta": "tamil",
    "tr": "turkish",
    "yi": "yiddish",
    "zh": "chinese",
    "ja": "japanese",
    "und": "other",
}


def _language(value: Any) -> str:
    name = _BY_CODE.get(str(value).casefold(), str(value).casefold())
    if name not in _BY_CODE.values():
        raise ValueError(unknown("language", value, _BY_CODE.values()))
    return name


Language = Annotated[str, BeforeValidator(_language)]
