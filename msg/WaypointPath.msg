# A plan, or the reason why there is none. SI units.

std_msgs/Header header  # the same as that of the nav_msgs/Path published with it
uint64 goal_id          # as in GoalStatus

string status   # "ok", or the name of the failure
string message  # the cause of a failure, or what is unusual about a plan

string blocked_by               # wall, unknown, keepout, closure, obstacle or lane; empty if nothing is in the way
string blocker_name             # of that closure
geometry_msgs/Point blocked_at  # where
float64 pinch_width             # of the gap there, if width is the cause; otherwise 0

float64 length
float64 duration       # from rest to rest, within every limit
float64 min_clearance  # a lower bound over the whole path
float64 planning_time
float64 goal_offset    # how far the goal had to move
float64 via_offset     # the furthest that a via point had to move
float64 escape_length  # of the way out for a robot that starts too close

Waypoint[] waypoints  # one for each pose of the path; empty on failure
Step[] steps          # the route in words, when it follows a road network
