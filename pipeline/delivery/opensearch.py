"""Talking to one index through the official client, with patience for a busy server."""

import os
import random
import ssl
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from pipeline.delivery.json_text import bytes_of, count_fitting
from pipeline.delivery.options import PASSWORD, USERNAME, SyncOptions
from transforms.arrays import Strings
from transforms.errors import GistmillError, UsageError, import_extra

REQUEST_BYTES, REQUEST_ITEMS = 5_000_000, 5_000
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 30  # seconds
_TIMEOUT_SECONDS = 120
_CONFLICT, _TOO_LARGE = 409, 413
ABSENT = "the index has no such document"


class Refusal(NamedTuple):
    place: int  # Among the lines that were given.
    reason: str
    is_passing: bool = False  # The server was too busy, to the last attempt.


class ServerError(GistmillError):
    def __init__(self, message: str, status: object) -> None:
        super().__init__(message)
        self.status = status


class Index:
    def __init__(self, options: SyncOptions) -> None:
        self.library = import_extra("opensearchpy", "opensearch")
        self.options, self.name = options, options.index
        self.shown = f"{options.url}/{options.index}"
        self.request_bytes = REQUEST_BYTES
        credentials = os.environ.get(USERNAME), os.environ.get(PASSWORD)
        if any(credentials) and not all(credentials):
            raise UsageError(f"Set both {USERNAME} and {PASSWORD}, or neither.")
        is_secure = urlsplit(options.url).scheme == "https"
        self.client = self.library.OpenSearch(
            options.url,
            headers=_authorization(*map(str, credentials)) if all(credentials) else None,
            ssl_context=_trusting(options.ca_certs) if is_secure else None,
            timeout=_TIMEOUT_SECONDS,
            max_retries=0,  # Its own retries do not pause.
        )

    def close(self) -> None:
        self.client.close()

    def uuids(self) -> list[str]:
        """Of the index, or of those behind the alias. Empty if there is none."""
        reply = self._ask(
            self.client.indices.get_settings, name="index.uuid", ignore_unavailable=True
        )
        try:
            return sorted(each["settings"]["index"]["uuid"] for each in reply.values())
        except (KeyError, TypeError):
            raise self._nonsense() from None

    def create(self) -> None:
        self._ask(self.client.indices.create)

    def lacks_all(self, keys: Sequence[str]) -> bool:
        try:
            reply = self._ask(self.client.mget, body={"ids": keys}, _source=False)
        except ServerError as error:
            if error.status in (400, 403):  # An alias of many indexes, or a user who only writes.
                return False
            raise
        return all(each.get("found") is False for each in reply.get("docs") or [{}])

    def fitting(self, lines: Strings) -> int:
        """How many of the lines, from the first, go into one request."""
        return max(1, count_fitting(lines[:REQUEST_ITEMS], self.request_bytes))

    def bulk(self, lines: Strings) -> list[Refusal]:
        """Send actions, and again those that the server was too busy for. Gives the ones left."""
        places: Sequence[int] = range(len(lines))
        final: list[Refusal] = []
        for _ in self._attempts():
            found = self._bulk(lines if len(places) == len(lines) else lines.take(places))
            refusals = [each._replace(place=places[each.place]) for each in found]
            final += [each for each in refusals if not each.is_passing]
            passing = [each for each in refusals if each.is_passing]
            if not (places := [each.place for each in passing]):
                break
        return sorted(final + passing)

    def _bulk(self, lines: Strings) -> list[Refusal]:
        body = bytes(bytes_of(lines))
        try:
            reply = self._ask(
                self.client.bulk, body=body, filter_path="items.*.status,items.*.error"
            )
        except ServerError as error:
            if error.status != _TOO_LARGE:
                raise
            if not (half := len(lines) // 2):
                return [Refusal(0, "the document is larger than the server takes in a request")]
            self.request_bytes = min(self.request_bytes, len(body) // 2)
            first, second = self._bulk(lines[:half]), self._bulk(lines[half:])
            return first + [each._replace(place=each.place + half) for each in second]
        try:
            items = zip(range(len(lines)), reply["items"], strict=True)
            return [each for place, item in items if (each := _refusal(place, item))]
        except (AttributeError, KeyError, TypeError, ValueError):
            raise self._nonsense() from None

    def _attempts(self) -> Iterator[None]:
        yield
        for n in range(self.options.attempts - 1):
            time.sleep(min(FIRST_PAUSE * 2 ** min(n, 16), LONGEST_PAUSE) * random.uniform(0.75, 1))
            yield

    def _ask(self, request: Callable[..., Any], **arguments: Any) -> dict[str, Any]:
        for _ in self._attempts():
            try:
                reply = request(index=self.name, **arguments)
            except self.library.SerializationError:
                raise self._nonsense() from None
            except self.library.TransportError as error:
                failure = error
                # A connection that failed has a word in place of a status.
                is_cut_off = not isinstance(error.status_code, int)
                if _is_untrusted(error) or not (is_cut_off or _is_passing(error.status_code)):
                    break
            else:
                if not isinstance(reply, dict):
                    raise self._nonsense()
                return reply
        raise ServerError(f"{self.shown} {_explain(failure)}", failure.status_code) from failure

    def _nonsense(self) -> GistmillError:
        return GistmillError(f"{self.shown} does not answer as OpenSearch does.\nCheck --url.")


def _authorization(user: str, password: str) -> dict[str, str]:
    """Left to the client, a password would be sent as Latin-1, where the server reads UTF-8."""
    from urllib3 import make_headers

    return make_headers(basic_auth=f"{user}:{password}", basic_auth_encoding="utf-8")


def _trusting(file: str | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=file)
    except OSError as error:
        raise UsageError(f"Cannot read certificates from {file}: {error.strerror}.") from None


def _is_passing(status: int) -> bool:
    return status in (408, 429) or status >= 500


def _is_untrusted(error: Any) -> bool:
    return not isinstance(error.status_code, int) and "CERTIFICATE_VERIFY_FAILED" in error.error


def _refusal(place: int, item: dict[str, Any]) -> Refusal | None:
    ((action, result),) = item.items()
    status, error = result["status"], result.get("error")
    if not error and (200 <= status < 300 or (action, status) == ("delete", 404)):
        return None
    if isinstance(error, dict) and error.get("type") == "document_missing_exception":
        return Refusal(place, ABSENT)
    # A conflict means that someone else wrote the document in the same moment.
    return Refusal(place, _reason(status, error), _is_passing(status) or status == _CONFLICT)


def _reason(status: int, error: object) -> str:
    if isinstance(error, dict):
        error = f"{error.get('type')}: {error.get('reason')}"
    return f"HTTP {status}, {' '.join(str(error or 'with no reason').split())[:300].rstrip('.')}"


def _explain(error: Any) -> str:
    status = error.status_code
    if _is_untrusted(error):
        return (
            f"has a certificate that cannot be verified: {error.error}\n"
            "Check the name in --url, or give the certificate's authority with --ca-certs."
        )
    if not isinstance(status, int):
        cause = error.info.__cause__ or error.error
        return f"cannot be reached: {cause}.\nCheck --url, and that the server is up."
    reason = _reason(
        status, error.info.get("error") if isinstance(error.info, dict) else error.error
    )
    if status in (401, 403):
        return f"refuses this user: {reason}.\nCheck {USERNAME}, {PASSWORD} and the user's role."
    remedy = "Try again later." if _is_passing(status) else "Check --url and --index."
    return f"answers {reason}.\n{remedy}"
