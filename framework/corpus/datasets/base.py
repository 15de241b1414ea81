"""A named data set: its source, its conversion to a corpus, and its splits."""

import inspect
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from tdtlab import storage
from tdtlab.corpus.datasets.sources import Files, Source
from tdtlab.corpus.model import Corpus, Split, Story
from tdtlab.errors import InputError
from tdtlab.messages import say


@dataclass(frozen=True, kw_only=True)
class Dataset:
    name: str
    summary: str
    credit: str
    terms: str
    limits: str
    source: Source
    convert: Callable[[Files], Corpus]
    splits: Mapping[str, Callable[[Corpus], Split]] = field(default_factory=lambda: {"all": Split})
    companions: tuple[str, ...] = ()
    """Other data sets that its splits use."""

    @property
    def _kept(self) -> Path:
        return storage.home() / "data" / f"{self.name}-{self.source.sha256[:12]}.zip"

    @property
    def present(self) -> bool:
        return self._kept.exists()

    def get(self, local_copy: Path | None = None) -> None:
        """Download the files, or take them from a local copy. Only verified files are kept."""
        try:
            files = self.source.download() if local_copy is None else self.source.copy(local_copy)
        except InputError as error:
            raise InputError(
                f"cannot get the data set {self.name}: {error}.\nTo supply it yourself, fetch {self.source.url} "
                f"on any machine and run: tdtlab data get {self.name} --from THAT_FILE"
            ) from None
        with (
            storage.replacing(self._kept) as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as kept,
        ):
            for name, content in files.items():
                kept.writestr(name, content)

    def load(self) -> Corpus:
        """The whole corpus, fetched and converted if this has not been done before."""
        converter = Path(inspect.getfile(self.convert)).read_bytes()
        key = storage.digest(self.source.sha256, converter, storage.code_digest(Path(__file__).parents[1]))
        cached = storage.home() / "cache" / "corpora" / f"{self.name}-{key[:16]}.npz"
        try:
            return _read_corpus(cached)
        except storage.DAMAGED:
            corpus = self.convert(self._files())
        _write_corpus(cached, corpus)
        return corpus

    def _files(self) -> Files:
        if not self.present:
            say(f"The data set {self.name} is not on this machine yet.")
            self.get()
        try:
            with zipfile.ZipFile(self._kept) as kept:
                return {name: kept.read(name) for name in sorted(kept.namelist())}
        except storage.DAMAGED:
            self._kept.unlink()
            say(f"The copy of {self.name} was damaged.")
            return self._files()


def _write_corpus(path: Path, corpus: Corpus) -> None:
    counts = corpus.counts
    header = {
        "about": {"name": corpus.name, "caveat": corpus.caveat, "licensed": corpus.licensed},
        "stories": [story[:7] for story in corpus.stories],
        "shape": None if counts is None else counts.shape,
    }
    arrays = {} if counts is None else {"data": counts.data, "indices": counts.indices, "indptr": counts.indptr}
    storage.write_arrays(path, header, arrays)


def _read_corpus(path: Path) -> Corpus:
    header, arrays = storage.read_arrays(path)
    stories = [
        Story(id, text, title, time and datetime.fromisoformat(time), source, tuple(topics), main_topic)
        for id, text, title, time, source, topics, main_topic in header["stories"]
    ]
    counts = None
    if arrays:
        from scipy.sparse import csr_array

        counts = csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), header["shape"])
    return Corpus(stories=stories, counts=counts, **header["about"])
