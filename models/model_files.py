"""Finding a model's files in a folder or on Hugging Face."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import orjson

from tdtlab.errors import InputError
from tdtlab.messages import one_line, warn


def find_file(name: str, candidates: Sequence[str]) -> Path:
    """The first of the files that the model has."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        path = next((folder / file for file in candidates if (folder / file).is_file()), None)
    else:
        path = _from_hub(name, candidates)
    if path is None:
        raise InputError(f"cannot find {' or '.join(candidates)} for the encoder {name}")
    return path


def model_settings(name: str, file: str) -> Any:
    """The content of one of a model's JSON files, or None if it has no such file."""
    try:
        return orjson.loads(find_file(name, [file]).read_bytes())
    except InputError, orjson.JSONDecodeError:
        return None


def revision_of(file: Path) -> str:
    """The commit on Hugging Face that a file is from, which is the name of its folder in the cache."""
    return next((folder.name for folder in file.parents if folder.parent.name == "snapshots"), "")


def _from_hub(name: str, candidates: Sequence[str]) -> Path | None:
    """Get the first of the files that the model has, from Hugging Face's cache or by download.

    Each file gives different embeddings, so a failed download is no reason to fetch the next.
    """
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    cached: dict[str, Any] = {}  # a path, a mark that the model has no such file, or None
    for candidate in candidates:
        with contextlib.suppress(OSError, ValueError):
            cached[candidate] = try_to_load_from_cache(name, candidate)
    for candidate in candidates:
        if isinstance(cached.get(candidate), str):
            return Path(cached[candidate])
        if cached.get(candidate) is not None:
            continue
        try:
            return Path(hf_hub_download(name, candidate))
        except Exception as error:  # its HTTP library's errors come through too, and it changes that library
            cause = error.__cause__ or error
            status = getattr(getattr(cause, "response", None), "status_code", None)
            if status == 404 and not isinstance(error, errors.RepositoryNotFoundError):
                continue
            reason = one_line(str(cause)).rstrip(".")
            problem = f"cannot find {candidate} for the encoder {name}, as a folder or on Hugging Face: {reason}"
            if fallback := next((path for path in cached.values() if isinstance(path, str)), None):
                warn(f"Using {fallback}, because tdtlab {problem}.")
                return Path(fallback)
            raise InputError(
                f"{problem}. Offline, give the path of a folder that has the model's files. HF_HOME moves downloads"
            ) from None
    return None
