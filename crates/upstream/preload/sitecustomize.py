"""Sends a Python server's HTTP to parity's stand-in, where its client ignores the proxy variables."""

import os
import socket
import ssl
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec
from types import ModuleType
from typing import Any

HERE = os.path.dirname(__file__)
STAND_IN = ("127.0.0.1", int(os.environ["PARITY_UPSTREAM_PORT"]))
DIRECT = [*os.environ.get("NO_PROXY", "").split(","), "localhost", "127.0.0.1", "0.0.0.0", "::", ""]
# What an API's name resolves to. No connection ever goes there.
MARK = "127.0.0.254"

resolve, connect = socket.getaddrinfo, socket.socket.connect
load_locations = ssl.SSLContext.load_verify_locations


def resolve_api(host: Any, port: Any, *rest: Any, **named: Any) -> Any:
    name = host.decode() if isinstance(host, bytes) else host or ""
    is_api = str(port) in ("80", "443") and name not in DIRECT
    return resolve(MARK if is_api else host, port, *rest, **named)


def connect_api(self: socket.socket, address: Any) -> None:
    connect(self, STAND_IN if isinstance(address, tuple) and address[0] == MARK else address)


def load_locations_and_ca(self: ssl.SSLContext, *given: Any, **named: Any) -> None:
    """Code that names certifi's file would trust nothing else."""
    load_locations(self, *given, **named)
    load_locations(self, os.path.join(HERE, "ca.pem"))


class AiohttpFinder:
    """Has aiohttp obey the proxy variables, which covers ports other than 80 and 443."""

    @staticmethod
    def find_spec(name: str, path: "Sequence[str] | None", _: object = None) -> "ModuleSpec | None":
        spec = PathFinder.find_spec(name, path) if name == "aiohttp.client" else None
        loader: Any = spec and spec.loader
        if loader:
            run = loader.exec_module

            def run_and_trust(module: ModuleType) -> None:
                run(module)
                module.ClientSession.__init__.__kwdefaults__["trust_env"] = True

            loader.exec_module = run_and_trust
        return spec


socket.getaddrinfo = resolve_api
socket.socket.connect = connect_api  # type: ignore[assignment, method-assign]
ssl.SSLContext.load_verify_locations = load_locations_and_ca  # type: ignore[method-assign]
sys.meta_path.insert(0, AiohttpFinder)

# This file hides the installation's own, which must still run.
hidden = PathFinder.find_spec("sitecustomize", [path for path in sys.path if path != HERE])
if hidden and hidden.loader:
    hidden.loader.exec_module(module_from_spec(hidden))
