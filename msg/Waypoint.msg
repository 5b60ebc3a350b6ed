# One point of a plan, with the limit that holds there. SI units, in the plan's frame.

float64 x
float64 y
float64 yaw          # the way the body faces
float64 distance     # from the start
float64 remaining    # to the goal
float64 time         # from the start
float64 curvature    # positive bends left
float64 clearance    # a lower bound on the distance to any obstacle
float64 speed_limit  # the most speed allowed here
float64 free_left    # how far the robot may move straight to its left and keep radius plus margin
float64 free_right   # the same to its right
bool turn_in_place   # stop here and turn to yaw before going on
int8 direction       # 1 to drive on forwards, -1 to back up
