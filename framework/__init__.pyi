from . import data as data, defaults as defaults, detectors as detectors, trackers as trackers
from .corpus.datasets.base import Dataset as Dataset
from .corpus.datasets.sources import Source as Source
from .corpus.formats.base import Format as Format, InputFile as InputFile
from .corpus.loading import load_corpus as load_corpus
from .corpus.model import Corpus as Corpus, Split as Split, Story as Story
from .errors import InputError as InputError, Unsupported as Unsupported
from .exchange.api import score as score
from .exchange.nist_export import write_nist as write_nist
from .exchange.trec_export import write_trec as write_trec
from .interfaces import (
    Decisions as Decisions,
    Detections as Detections,
    Detector as Detector,
    Encoder as Encoder,
    Learner as Learner,
    Tracker as Tracker,
    Training as Training,
)
from .news.api import (
    detect as detect,
    detect_live as detect_live,
    feedback as feedback,
    track as track,
    track_live as track_live,
)
from .news.asking.api import events as events, forget as forget
from .papers.reproduction import reproduce as reproduce
from .plugins.calls import run_detector as run_detector, run_tracker as run_tracker
from .plugins.catalogue import methods as methods
from .plugins.checks import check as check
from .plugins.driving import Inputs as Inputs, analyse as analyse
from .registry import register as register
from .results.joining import compare as compare
from .results.results import Results as Results
from .results.run_folder import load_run as load_run
from .runner.api import demo as demo, run as run
from .scoring.clustering import Clustering as Clustering
from .scoring.measures import Measure as Measure, Measurement as Measurement
from .scoring.trials import Trials as Trials
from .settings.parameters import Parameter as Parameter
from .tasks.base import Task as Task
from .text.block import Block as Block
from .text.context import Context as Context
from .text.weighting import unit_tfidf as unit_tfidf

__version__: str
