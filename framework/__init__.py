"""Topic detection and tracking: follow news events, cluster a stream, and compare methods."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tdtlab.checks import check as check
    from tdtlab.corpus.datasets.base import Dataset as Dataset
    from tdtlab.corpus.loading import load_corpus as load_corpus
    from tdtlab.corpus.model import Corpus as Corpus
    from tdtlab.corpus.model import Story as Story
    from tdtlab.errors import InputError as InputError
    from tdtlab.interfaces import Context as Context
    from tdtlab.interfaces import Detector as Detector
    from tdtlab.interfaces import Learner as Learner
    from tdtlab.interfaces import Tracker as Tracker
    from tdtlab.interfaces import Training as Training
    from tdtlab.live.api import detect as detect
    from tdtlab.live.api import feedback as feedback
    from tdtlab.live.api import track as track
    from tdtlab.live.streaming import detect_live as detect_live
    from tdtlab.live.streaming import track_live as track_live
    from tdtlab.parameters import Parameter as Parameter
    from tdtlab.registry import register as register
    from tdtlab.report.catalogue import methods as methods
    from tdtlab.report.results import Results as Results
    from tdtlab.runner.api import demo as demo
    from tdtlab.runner.api import run as run
    from tdtlab.runner.comparison import compare as compare
    from tdtlab.runner.nist import write_nist as write_nist
    from tdtlab.runner.outside_scores import score as score
    from tdtlab.runner.reproduction import reproduce as reproduce
    from tdtlab.runner.run_folder import load_run as load_run
    from tdtlab.text.block import Block as Block

# Names load on first use, so that `tdtlab --help` imports no numeric library.
_NAMES_BY_MODULE = {
    "checks": ["check"],
    "corpus.datasets.base": ["Dataset"],
    "corpus.loading": ["load_corpus"],
    "corpus.model": ["Corpus", "Story"],
    "errors": ["InputError"],
    "interfaces": ["Context", "Detector", "Learner", "Tracker", "Training"],
    "live.api": ["detect", "feedback", "track"],
    "live.streaming": ["detect_live", "track_live"],
    "parameters": ["Parameter"],
    "registry": ["register"],
    "report.catalogue": ["methods"],
    "report.results": ["Results"],
    "runner.outside_scores": ["score"],
    "runner.api": ["demo", "run"],
    "runner.comparison": ["compare"],
    "runner.run_folder": ["load_run"],
    "runner.nist": ["write_nist"],
    "runner.reproduction": ["reproduce"],
    "text.block": ["Block"],
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}
__all__ = sorted([*_MODULE_OF, "data"])


def __getattr__(name: str) -> Any:
    if name == "data":
        return importlib.import_module("tdtlab.data")
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("tdtlab")
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'tdtlab' has no attribute {name!r}")
    return getattr(importlib.import_module(f"tdtlab.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
