"""The languages that text can be analysed in."""

import functools
import re
from typing import Annotated, Any

from pydantic import BeforeValidator

from tdtlab.errors import unknown

_OTHER_NAMES = {
    "arabic": "ar ara",
    "armenian": "hy hye",
    "basque": "eu eus",
    "bulgarian": "bg bul български",
    "catalan": "ca cat català",
    "chinese": "zh zho chi cmn mandarin 中文",
    "czech": "cs ces cze čeština",
    "danish": "da dan dansk",
    "dutch": "nl nld dut nederlands",
    "english": "en eng anglais englisch",
    "esperanto": "eo epo",
    "estonian": "et est",
    "finnish": "fi fin suomi",
    "french": "fr fra fre français francais französisch",
    "german": "de deu ger deutsch allemand",
    "greek": "el ell",
    "hindi": "hi hin",
    "hungarian": "hu hun magyar",
    "indonesian": "id ind",
    "irish": "ga gle",
    "italian": "it ita italiano",
    "japanese": "ja jpn 日本語",
    "lithuanian": "lt lit",
    "nepali": "ne nep",
    "norwegian": "no nb nn nor norsk",
    "persian": "fa fas",
    "polish": "pl pol polski",
    "portuguese": "pt por português",
    "romanian": "ro ron",
    "russian": "ru rus русский",
    "serbian": "sr srp",
    "sesotho": "st sot",
    "slovak": "sk slk",
    "slovenian": "sl slv slovene",
    "spanish": "es spa español",
    "swedish": "sv swe svenska",
    "tamil": "ta tam",
    "turkish": "tr tur türkçe",
    "ukrainian": "uk ukr українська",
    "yiddish": "yi yid",
    "other": "und",
}
_NAMED = {name: language for language, others in _OTHER_NAMES.items() for name in (language, *others.split())}


@functools.lru_cache(1024)
def language_named(tag: str) -> str:
    """The language of a story's tag, such as "fr", "pt-BR" or "GERMAN; DEUTSCH". It is empty if the tag says nothing.

    Any other code of two letters is a language that has no stop words or stemmer here.
    """
    name = re.split(r"\W|_", tag.strip().casefold(), maxsplit=1)[0]
    if name == "und":
        return ""
    return _NAMED.get(name, "other" if len(name) == 2 and name.isalpha() and name != "na" else "")


def _language(value: Any) -> str:
    if (name := str(value).casefold()) not in _NAMED:
        raise ValueError(unknown("language", value, _OTHER_NAMES))
    return _NAMED[name]


Language = Annotated[str, BeforeValidator(_language)]
