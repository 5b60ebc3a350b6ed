"""The range of speed limits that controller_server can be sent."""

from . import SetupError
from .parameter_file import Parameters

DWB = "dwb_core::DWBLocalPlanner"
ROTATION_SHIM = "nav2_rotation_shim_controller::RotationShimController"
# The parameter that each controller measures a speed limit against.
TOP_SPEED = {
    DWB: "max_speed_xy",
    "nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController": "desired_linear_vel",
    "nav2_mppi_controller::MPPIController": "vx_max",
    "nav2_graceful_controller::GracefulController": "v_linear_max",
}
SIMPLE_CHECKER = "nav2_controller::SimpleProgressChecker"
STOCK_CHECKERS = (SIMPLE_CHECKER, "nav2_controller::PoseProgressChecker")
# A controller drives below its limit, and the checker measures a straight line, not the way driven.
PROGRESS_FACTOR = 2.0


def controllers(server: Parameters) -> dict[str, str]:
    """Each controller's name and plugin. The shim's primary controller shares the shim's parameters."""
    plugins = {}
    for name in server.names("controller_plugins", ["FollowPath"]):
        plugin = server.text(f"{name}.plugin", DWB)
        plugins[name] = server.text(f"{name}.primary_controller") if plugin == ROTATION_SHIM else plugin
    return plugins


def top_speed(server: Parameters) -> float:
    """The slowest controller's, because all get the same limit and a higher one would speed it up."""
    speeds = []
    for name, plugin in controllers(server).items():
        if plugin not in TOP_SPEED:
            raise SetupError(f"the top speed of {name}, a {plugin}, is unknown")
        speeds.append(server.positive(f"{name}.{TOP_SPEED[plugin]}"))
    if not speeds:
        raise server.refusal("controller_plugins", "at least one name")
    return min(speeds)


def least_limit(server: Parameters) -> float:
    """The lowest limit at which the robot still satisfies every progress checker."""
    needed = [0.0]
    for name in server.names("progress_checker_plugins", ["progress_checker"]):
        stock = server.text(f"{name}.plugin", SIMPLE_CHECKER) in STOCK_CHECKERS
        distance = server.number(f"{name}.required_movement_radius", 0.5 if stock else None)
        needed.append(distance / server.positive(f"{name}.movement_time_allowance", 10.0 if stock else None))
    # DWB scales max_vel_x by limit / max_speed_xy, so it may reach only a share of the limit.
    shares = [1.0]
    for name, plugin in controllers(server).items():
        if plugin == DWB:
            top = server.positive(f"{name}.max_speed_xy")
            shares.append(server.positive(f"{name}.max_vel_x", top) / top)
    return PROGRESS_FACTOR * max(needed) / min(shares)
