"""A data set's verified files, kept in tdtlab's home."""

import os
import zipfile
from dataclasses import dataclass
from pathlib import Path

from tdtlab import storage
from tdtlab.corpus.datasets.sources import Files, Source
from tdtlab.errors import InputError
from tdtlab.messages import say, warn


@dataclass(frozen=True)
class KeptCopy:
    name: str
    source: Source

    @property
    def _kept(self) -> Path:
        return storage.home() / "data" / f"{self.name}-{self.source.sha256[:12]}.zip"

    @property
    def present(self) -> bool:
        return os.path.exists(self._kept)  # noqa: PTH110 (Path.exists raises if the home may not be entered)

    @property
    def intact(self) -> bool:
        return self._kept_files() is not None

    def get(self, local_copy: Path | None = None) -> None:
        """Download the files, or take them from a local copy. Only verified files are kept."""
        files = self._fetch(local_copy)
        try:
            self._keep(files)
        except OSError as error:
            raise InputError(self._not_kept(error)) from None

    def files(self) -> Files:
        if files := self._kept_files():
            return files
        say(f"The data set {self.name} is {'damaged or unreadable' if self.present else 'not on this machine yet'}.")
        files = self._fetch(None)
        try:
            self._keep(files)
        except OSError as error:
            warn(f"Going on, but {self._not_kept(error)}.")
        return dict(sorted(files.items()))

    def _fetch(self, local_copy: Path | None) -> Files:
        try:
            return self.source.download() if local_copy is None else self.source.copy(local_copy)
        except InputError as error:
            raise InputError(
                f"cannot get the data set {self.name}: {error}.\nTo supply it yourself, fetch {self.source.url} "
                f"on any machine and run: tdtlab data get {self.name} --from THAT_FILE"
            ) from None

    def _keep(self, files: Files) -> None:
        with (
            storage.replacing(self._kept) as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as kept,
        ):
            for name, content in files.items():
                kept.writestr(name, content)

    def _not_kept(self, error: OSError) -> str:
        return (
            f"the data set {self.name} cannot be kept in {self._kept.parent} ({error.strerror}). "
            "Set TDTLAB_HOME to a writable folder"
        )

    def _kept_files(self) -> Files | None:
        try:
            with zipfile.ZipFile(self._kept) as kept:
                files = {name: kept.read(name) for name in sorted(kept.namelist())}
            return files if self.source.digest_of(files) == self.source.sha256 else None
        except storage.DAMAGED:
            return None
