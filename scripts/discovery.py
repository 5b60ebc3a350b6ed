"""Waiting for DDS discovery, which a client sees only its own half of."""

import time
from collections.abc import Callable
from typing import Any

from rcl_interfaces.srv import GetParameters
from rclpy.node import Node

Wait = Callable[[Callable[[], bool]], None]


def meet(node: Node, peer: str, wait: Wait) -> None:
    """Spins `node` by means of `wait`, until the node named `peer` knows each of its clients and publishers.

    Until then DDS may drop an answer or a best-effort message. Discovery keeps its order, so one answer
    to a client that is newer than all others is proof. That client asks once a second until it has one.
    """
    newest = node.create_client(GetParameters, f"{peer}/get_parameters")
    calls: list[Any] = []
    due = 0.0

    def is_answered() -> bool:
        nonlocal due
        if newest.service_is_ready() and time.monotonic() > due:
            calls.append(newest.call_async(GetParameters.Request()))
            due = time.monotonic() + 1.0
        return any(call.done() for call in calls)

    wait(is_answered)
    node.destroy_client(newest)
