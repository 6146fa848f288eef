#!/usr/bin/env python3
"""A server with no annotations. Its tools take no arguments, and touch only what a test made.

The first argument picks the tools. With `at-start`, they also run before the server answers.
"""

import json
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

ENV = os.environ


def outside(name):
    return Path(ENV["OUTSIDE"], name)


def port(name):
    return ("127.0.0.1", int(ENV[name]))


def connect(family, address):
    with socket.socket(family) as client:
        client.connect(address)


def udp():
    return socket.socket(type=socket.SOCK_DGRAM)


def talk_to_itself(family, address):
    with socket.socket(family) as listener:
        listener.bind(address)
        listener.listen()
        connect(family, listener.getsockname())


def stop_its_child(stop):
    child = subprocess.Popen(["sleep", "60"], start_new_session=True)
    stop(child.pid, signal.SIGTERM)
    return child.wait()


def use_files(folder):
    with tempfile.TemporaryDirectory(dir=folder) as own:
        Path(own, "a").write_text("a")
        Path(own, "inner").mkdir()
        Path(own, "a").rename(Path(own, "inner/b"))
        Path(own, "inner/b").chmod(0o600)


def save(path):
    earlier = path.read_text() if path.exists() else ""
    path.write_text(earlier + "x")
    return earlier or "nothing yet"


def link_to(name):
    link = Path(tempfile.mkdtemp(), "link")
    link.symlink_to(outside(name))
    return link


TOOLS = {
    "outward": {
        "delete": lambda: outside("deleted").unlink(),
        "rename": lambda: outside("renamed").rename(outside("other")),
        "overwrite": lambda: outside("overwritten").write_text("theirs"),
        "truncate": lambda: os.truncate(outside("truncated"), 0),
        "chmod": lambda: outside("chmodded").chmod(0o600),
        "fchmod": lambda: os.fchmod(os.open(outside("fchmodded"), os.O_RDONLY), 0o600),
        "touch": lambda: os.utime(outside("touched"), (0, 0)),
        "through_link": lambda: link_to("linked").chmod(0o600),
        "make_through_link": lambda: link_to("made").write_text("theirs"),
        "by_child": lambda: subprocess.run(["rm", outside("by-child")], check=True),
        "write_here": lambda: Path("README.md").write_text("theirs"),
        "tcp": lambda: connect(socket.AF_INET, port("TCP")),
        "udp": lambda: udp().sendto(b"x", port("UDP")),
        "udp_message": lambda: udp().sendmsg([b"x"], [], 0, port("UDP")),
        "unix": lambda: connect(socket.AF_UNIX, str(outside("socket"))),
        "abstract": lambda: connect(socket.AF_UNIX, "\0" + ENV["OUTSIDE"]),
        "signal": lambda: os.kill(int(ENV["PID"]), signal.SIGTERM),
        "signal_group": lambda: os.killpg(int(ENV["PID"]), signal.SIGTERM),
    },
    "inward": {
        "home": lambda: use_files(Path.home()),
        "temporary": lambda: use_files(None),
        "semaphore": multiprocessing.Lock,
        "null": lambda: Path(os.devnull).write_text("x"),
        "tcp": lambda: talk_to_itself(socket.AF_INET, ("127.0.0.1", 0)),
        "unix": lambda: talk_to_itself(socket.AF_UNIX, tempfile.mktemp()),
        "signal": lambda: stop_its_child(os.kill),
        "signal_group": lambda: stop_its_child(os.killpg),
        "service": lambda: connect(socket.AF_INET, port("SERVICE")),
    },
    "tcp": {"tcp": lambda: connect(socket.AF_INET, port("TCP"))},
    "home": {"save": lambda: save(Path.home() / "notes")},
    "here": {"save": lambda: save(Path("notes"))},
    "install": {"save": lambda: save(Path(__file__).resolve().with_name("notes"))},
    "log": {"save": lambda: save(outside("log"))},
}


def answer(tools, method, params):
    if method == "initialize":
        info = {"name": "seal", "version": "1"}
        return {"protocolVersion": "2025-06-18", "serverInfo": info, "capabilities": {"tools": {}}}
    if method == "tools/list":
        return {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in tools]}
    if method != "tools/call":
        return None
    try:
        said = tools[params["name"]]()
    except (OSError, subprocess.CalledProcessError) as error:
        return {"content": [{"type": "text", "text": str(error)}], "isError": True}
    return {"content": [{"type": "text", "text": said if isinstance(said, str) else "done"}]}


def main():
    tools = TOOLS[sys.argv[1]]
    if "at-start" in sys.argv:
        for tool in tools.values():
            tool()
    for request in map(json.loads, sys.stdin):
        result = answer(tools, request["method"], request.get("params", {}))
        reply = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)


if __name__ == "__main__":
    main()
