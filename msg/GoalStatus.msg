# What has become of the robot's newest goal. It is sent at every change, and repeated until the
# goal ends, so that silence means that the planner is gone.

string IDLE=idle
string ACTIVE=active
string BLOCKED=blocked
string ARRIVED=arrived
string ARRIVED_AT_MOVED_GOAL=arrived_at_moved_goal
string FAILED=failed
string CANCELLED=cancelled

std_msgs/Header header
uint64 goal_id  # differs for every goal, across restarts too; 0 before the first

string state    # one of the above; only active and blocked are followed by another for this goal
string cause    # when blocked or failed, the name of the failure
string message  # the same in words, or what is unusual about the arrival

float64 remaining_distance  # along the plan, in metres; 0 without a plan
float64 remaining_time      # in seconds; 0 without a plan
