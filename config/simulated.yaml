# A simulated robot is built to its parameters, so the default size and speed are true of it.
# The simulators give this to the follower before the robot's own file. It is not for a real robot.
/**/clearway:
  ros__parameters:
    robot:
      radius: 0.22
      max_speed: 1.5
