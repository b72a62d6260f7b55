"""Keeps the demo, the tests and the benchmarks away from any real robot, and from each other."""

from __future__ import annotations

import contextlib
import os
import socket
from collections.abc import Iterator

_DOMAINS = range(80, 102)
_CLAIM_PORTS = 23000


@contextlib.contextmanager
def private_domain() -> Iterator[None]:
    """Sets the environment, for this process and its children, to a domain on this computer that no other run holds."""
    with socket.socket() as claim:
        for domain in _DOMAINS:
            with contextlib.suppress(OSError):
                claim.bind(("127.0.0.1", _CLAIM_PORTS + domain))
                break
        else:
            raise OSError(f"other runs hold every ROS domain in {_DOMAINS}")
        os.environ.update(ROS_DOMAIN_ID=str(domain), ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST")
        for peers in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
            os.environ.pop(peers, None)
        if os.environ.get("ROS_DISTRO") == "humble":
            os.environ["ROS_LOCALHOST_ONLY"] = "1"
        yield
