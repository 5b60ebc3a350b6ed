# A small round robot with a differential drive. What is not set here has its default.
/**/clearway:
  ros__parameters:
    robot:
      radius: 0.17
      safety_margin: 0.08
      max_speed: 0.5
      max_yaw_rate: 1.5
