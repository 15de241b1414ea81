"""The headlines and tweets on which short-text stream clustering is usually compared."""

import orjson

from tdtlab.corpus.datasets.base import Dataset
from tdtlab.corpus.datasets.sources import Files, github_file
from tdtlab.corpus.datasets.splitting import whole
from tdtlab.corpus.model import Corpus, Split, Story
from tdtlab.registry import DATASETS


def _dataset(filename: str, dev: str, summary: str, sha256: str) -> Dataset:
    name, reordered = f"mstream-{filename.lower()}", filename.endswith("-T")
    headlines = filename.startswith("News")

    def convert(files: Files) -> Corpus:
        rows = map(orjson.loads, files[filename].splitlines())
        stories = [Story(row["Id"], row["textCleaned"], topics=(str(row["clusterNo"]),)) for row in rows]
        return Corpus(name, stories, caveat="the order is synthetic" if reordered else "")

    return Dataset(
        name=name,
        summary=summary + (", reordered so that clusters come in bursts" if reordered else ""),
        credit="Yin et al., KDD 2018",
        terms="No licence stated",
        limits="Already stemmed, with no times" + (". The order is synthetic" if reordered else ""),
        source=github_file(
            "jackyin12/MStream",
            "ac894075f2bbb93405679e237d2d5d11a325078c",
            f"MStream/data/{filename}",
            sha256,
        ),
        convert=convert,
        splits={"dev": lambda _: Split(DATASETS[dev].load()), "test": Split, "all": Split, "whole": whole},
        companions=(dev,),
        family="headlines" if headlines else "tweets",
        level="event" if headlines else "storyline",
    )


_NEWS, _TWEETS = "11,109 headlines in 152 clusters", "30,322 tweets in 269 clusters"
NEWS = _dataset("News", "mstream-tweets", _NEWS, "f68afe2771048371a84fb97f0e8599b437b178117dd3678ec16a52c30b36cfad")
NEWS_T = _dataset(
    "News-T", "mstream-tweets-t", _NEWS, "562d6a1771a4675caedb405d68371348bd7e54db130b633ef5ebd5896157ffbb"
)
TWEETS = _dataset("Tweets", "mstream-news", _TWEETS, "126d6f0a4fd76abfdb76f555081ed44af4f185d8a202197906886fcf09927b98")
TWEETS_T = _dataset(
    "Tweets-T", "mstream-news-t", _TWEETS, "e1b806af9992e881ff75b76efe259dff8b3483d9be11f1110a777356075070cf"
)
