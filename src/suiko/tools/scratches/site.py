"""Sends a scratch to decomp.me, or to a copy of it. No address is built in: the user names it."""

import json
import urllib.error
import urllib.request
from http.client import HTTPException
from importlib.metadata import version
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from suiko.errors import ConfigError, SuikoError
from suiko.tools.scratches.content import Scratch

# It assembles and compiles the scratch before it answers.
_TIMEOUT_SECONDS = 120
_MAX_ANSWER_BYTES, _MAX_QUOTED = 64 << 20, 600


class Links(NamedTuple):
    public: str
    # Whoever opens this first owns the scratch. Empty if the site gave no token.
    claim: str


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: Any, **__: Any) -> None:
        """The user has agreed to one address."""


def site_address(given: str) -> str:
    address = given.strip().rstrip("/").removesuffix("/api")
    address = address if "://" in address else f"https://{address}"
    try:
        parts = urlsplit(address)
        is_site = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_site = False
    if not is_site or " " in address:
        raise ConfigError(f"{given[:80]!r} is no site's address. Write it as https://decomp.me.")
    return address


def send(site: str, scratch: Scratch) -> Links:
    headers = {
        "Content-Type": "application/json",
        "Accept": "application/json",
        "User-Agent": f"suiko/{version('suiko')}",
    }
    request = urllib.request.Request(f"{site}/api/scratch", json.dumps(scratch._asdict()).encode(), headers)
    try:
        with urllib.request.build_opener(_NoRedirects).open(request, timeout=_TIMEOUT_SECONDS) as response:
            answer = json.loads(response.read(_MAX_ANSWER_BYTES))
        link = f"{site}/scratch/{quote(answer['slug'], safe='')}"
        token = answer.get("claim_token")
        return Links(link, f"{link}/claim?token={quote(token, safe='')}" if token else "")
    except urllib.error.HTTPError as error:
        raise SuikoError(f"{site} did not make the scratch (status {error.code}). {_reason(error)}") from None
    except (OSError, HTTPException) as error:
        cause = error.reason if isinstance(error, urllib.error.URLError) else error
        raise SuikoError(f"No answer came from {site}: {cause}. Check the address and your connection.") from None
    except (ValueError, LookupError, TypeError):
        raise SuikoError(f"{site} did not answer as decomp.me does. Check the address.") from None


def _reason(error: urllib.error.HTTPError) -> str:
    if moved := error.headers.get("Location"):
        return f"It has moved to {moved[:200]}. Name that site, if you trust it."
    try:
        answer = json.loads(error.read(_MAX_ANSWER_BYTES))
        parts = (value for key, value in answer.items() if key not in ("kind", "code"))
        said = " ".join(" ".join(map(str, part)) if isinstance(part, list) else str(part) for part in parts)
    except (OSError, HTTPException, ValueError, AttributeError):
        return "Try again later, or paste what --dry-run prints into the site's own form."
    cure = " Name another with --compiler." if "compiler" in said.lower() else ""
    return "".join(letter for letter in said[:_MAX_QUOTED] if letter.isprintable() or letter == "\n") + cure
