"""Where the server listens, and who may speak to it."""

import hmac
import ipaddress
import re
import secrets
import socket
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from zhailu.errors import UsageError

_HOST = re.compile(r"(?:\[(?P<six>[0-9a-f:.]+)\]|(?P<name>[a-z0-9._-]+))(?::[0-9]{1,5})?")


@dataclass(frozen=True, kw_only=True)
class Access:
    token: str
    host: str = "127.0.0.1"
    tls: bool = False
    proxy: str | None = None
    """The https address under which a proxy offers this server."""
    names: tuple[str, ...] = ()
    """Further host names that callers use."""

    def __post_init__(self) -> None:
        if not re.fullmatch("[!-~]+", self.token):
            raise UsageError("bad-token", "ZHAILU_TOKEN must be ASCII letters, digits and marks, without spaces")
        if self.proxy and not re.fullmatch(f"https://{_HOST.pattern}/?", self.proxy.lower()):
            raise UsageError("bad-proxy", f"{self.proxy}: give the proxy's https address, without a path")
        if not (self.is_local or self.tls or self.proxy):
            cause = "records would cross the network in the clear; add --cert and --key, or --proxy"
            raise UsageError("tls-needed", f"--host {self.host}: {cause}")

    @property
    def is_local(self) -> bool:
        address = _as_address(self.host)
        return address.is_loopback if address else self.host == "localhost"

    def page_address(self, port: int) -> str:
        if self.proxy:
            return f"{self.proxy.rstrip('/')}/"
        address = _as_address(self.host)
        name = (
            self.names[0] if self.names else socket.gethostname() if address and address.is_unspecified else self.host
        )
        return f"{'https' if self.tls else 'http'}://{f'[{name}]' if ':' in name else name}:{port}/"

    def has_token(self, given: str) -> bool:
        return hmac.compare_digest(given.encode(errors="replace"), self.token.encode())

    def is_our_host(self, header: str) -> bool:
        """Another name is a foreign site that was pointed at this address. A bare address cannot be."""
        if not (match := _HOST.fullmatch(header.lower())):
            return False
        name = match["six"] or match["name"]
        if address := _as_address(name):
            return address.is_loopback or not self.is_local or name == urlsplit(self.proxy or "").hostname
        known = ["localhost", self.host, *self.names, urlsplit(self.proxy or "").hostname or ""]
        return name in map(str.lower, known) or (not self.is_local and name == socket.gethostname().lower())

    def is_our_origin(self, origin: str, host: str) -> bool:
        proxy = self.proxy and self.proxy.lower().rstrip("/").removesuffix(":443")
        return origin.lower() in (f"{'https' if self.tls else 'http'}://{host.lower()}", proxy)


def _as_address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def kept_token(data: Path) -> str:
    """Made once for a data folder, so that clerks' browsers go on working after a restart."""
    path = data / "token"
    if not path.exists() or not path.stat().st_size:
        path.touch(mode=0o600)
        path.write_text(secrets.token_urlsafe(24), encoding="ascii")
    return path.read_text(encoding="ascii", errors="replace").strip()
