"""Keeps the demo and the tests away from any real robot."""

import os
import random
import socket


def isolate() -> None:
    """Confines ROS in this process and its children to this machine, in a domain of their own."""
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS_LOCALHOST_ONLY", "CYCLONEDDS_URI"):
        os.environ.pop(name, None)
    for name in ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"):
        os.environ.pop(name, None)
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    # Domains above 101 use ports that Linux hands out to other programs.
    others = [domain for domain in range(50, 102) if str(domain) != os.environ.get("ROS_DOMAIN_ID")]
    os.environ["ROS_DOMAIN_ID"] = str(next(filter(claim, random.sample(others, len(others)))))


def claim(domain: int) -> bool:
    """Keeps other runs out of `domain` until this process ends, unless one is there already."""
    with socket.socket(socket.AF_UNIX) as token:
        try:
            token.bind(f"\0clearway-domain-{domain}")
        except OSError:
            return False
        token.detach()
        return True
