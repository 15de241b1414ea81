"""Fetching a file over HTTP: trying again where that may help, and saying why it failed."""

import contextlib
import ssl
import time
from pathlib import Path

import requests
import urllib3
from rich import progress
from rich.console import Console

from tdtlab.errors import InputError
from tdtlab.messages import say

_TIMEOUT_SECONDS = 30
_BACKOFF_SECONDS = (1, 3, 9)
_LONGEST_WAIT_SECONDS = 60
_TRANSIENT_STATUSES = {408, 429, 500, 502, 503, 504}
_BROKEN_TRANSFER = (urllib3.exceptions.ProtocolError, ssl.SSLEOFError, ConnectionResetError)


def download(url: str, path: Path) -> None:
    """Download a file, retrying after transient failures.

    urllib3's retries end once the headers have come, so they do not cover a transfer that breaks.
    """
    say(f"Downloading {url}")
    for backoff in (*_BACKOFF_SECONDS, None):
        try:
            return _transfer(url, path)
        except OSError as error:  # the errors of requests are among these
            cause, transient = _diagnose(error)
            retry_after = _retry_after(error)
        if retry_after > _LONGEST_WAIT_SECONDS:
            raise InputError(
                f"the download of {url} failed: {cause}, and asks for a wait of {retry_after:,.0f} seconds or more"
            )
        if not transient or backoff is None:
            raise InputError(f"the download of {url} failed: {cause}")
        wait = max(backoff, retry_after)
        say(f"Trying again in {wait:.0f} s, because {cause}.")
        time.sleep(wait)


def _transfer(url: str, path: Path) -> None:
    columns = ("{task.description}", progress.BarColumn(), progress.DownloadColumn(), progress.TransferSpeedColumn())
    console = Console(stderr=True)
    with requests.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as response:
        response.raise_for_status()
        with (
            path.open("wb") as file,
            progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar,
        ):
            task = bar.add_task(path.name, total=response.raw.length_remaining)
            for chunk in response.iter_content(1 << 16):
                file.write(chunk)
                bar.update(task, completed=response.raw.tell())


def _diagnose(error: OSError) -> tuple[str, bool]:
    """Say what went wrong, and whether it is transient. Being offline is not, so that it is reported at once."""
    if isinstance(error, requests.HTTPError) and error.response is not None:
        status = error.response.status_code
        return f"the server answered {status} {error.response.reason}".strip(), status in _TRANSIENT_STATUSES
    chain = _causes(error)
    detail = getattr(chain[-1], "strerror", None) or str(chain[-1])
    if isinstance(error, requests.exceptions.ProxyError):
        return f"there is no connection through the proxy ({detail})", False
    if isinstance(chain[-1], ssl.SSLCertVerificationError):
        advice = "If your network inspects TLS, set REQUESTS_CA_BUNDLE to a file with its certificate"
        return f"the server's TLS certificate was refused ({chain[-1].verify_message}). {advice}", False
    if any(isinstance(cause, TimeoutError) for cause in chain):
        return "the server did not answer in time", not isinstance(error, requests.ConnectTimeout)
    if any(isinstance(cause, _BROKEN_TRANSFER) for cause in chain):
        return "the transfer was cut short", True
    if isinstance(error, requests.exceptions.SSLError):
        return f"the TLS connection failed ({detail})", False
    if isinstance(error, requests.ConnectionError):
        return f"there is no connection ({detail})", False
    return str(error), False


def _retry_after(error: OSError) -> float:
    """Return the seconds that the server's Retry-After asks for, or 0."""
    if isinstance(error, requests.HTTPError) and error.response is not None:
        with contextlib.suppress(urllib3.exceptions.InvalidHeader):
            return urllib3.Retry().parse_retry_after(error.response.headers.get("Retry-After", "0"))
    return 0


def _causes(error: BaseException) -> list[BaseException]:
    """List an error and those that led to it, with the root cause last."""
    earlier = error.__cause__ or error.__context__
    return [error, *(_causes(earlier) if earlier else ())]
