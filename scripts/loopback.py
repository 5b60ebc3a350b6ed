"""Keeps the demo and the tests away from any real robot."""

import os
import secrets


def isolate() -> None:
    """Confines ROS in this process and its children to this machine, in a domain of their own."""
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS_LOCALHOST_ONLY", "CYCLONEDDS_URI"):
        os.environ.pop(name, None)
    for name in ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"):
        os.environ.pop(name, None)
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    # Domains above 101 use ports that Linux hands out to other programs.
    free = [domain for domain in range(50, 102) if str(domain) != os.environ.get("ROS_DOMAIN_ID")]
    os.environ["ROS_DOMAIN_ID"] = str(secrets.choice(free))
