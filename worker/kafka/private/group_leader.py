"""Gets a consumer group going again when the broker names a leader that has left it.

Tansu keeps a leader that leaves during a rebalance, as when two workers stop together. No member is then asked for an
assignment, and no restart helps. It does replace a leader whose session times out, so we bring that about.
"""

import logging
from typing import Any

from aiokafka.consumer.group_coordinator import GroupCoordinator
from aiokafka.protocol.admin import DescribeGroupsRequest
from aiokafka.protocol.group import JoinGroupRequest

log = logging.getLogger(__name__)


def replace_departed_leaders(coordinator: GroupCoordinator) -> None:
    """Watch this coordinator's joins from now on."""
    send = coordinator._send_req
    last_named: tuple[int, str] | None = None

    async def send_and_watch(request: object) -> Any:  # noqa: ANN401 - any of aiokafka's responses
        nonlocal last_named
        response = await send(request)
        if isinstance(request, JoinGroupRequest) and not response.error_code:
            named = response.generation_id, response.leader_id
            # Kafka starts a new generation after a failed rebalance, so there the members are seldom asked for.
            repeated = named == last_named
            # The next join goes through untouched, even if asking fails.
            last_named = None if repeated else named
            if repeated and await has_left(response.leader_id, response.member_id):
                log.warning("The broker names a group leader that has left; making it elect another")
                # This member never sends a heartbeat. A broker that has forgotten it refuses the join.
                request._member_id = response.leader_id
                await send(request)
        return response

    async def has_left(leader_id: str, own_id: str) -> bool:
        ((_, _, _, _, _, members, *_),) = (await send(DescribeGroupsRequest([coordinator.group_id]))).groups
        member_ids = [member[0] for member in members]
        return own_id in member_ids and leader_id not in member_ids

    coordinator._send_req = send_and_watch
