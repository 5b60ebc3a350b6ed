# A 1.2 × 0.8 m warehouse AGV with a differential drive in its middle. It turns on the spot where there
# is room, and backs up where there is not. What is not set here has its default.
/**/clearway:
  ros__parameters:
    robot:
      footprint: "[[0.6, 0.4], [-0.6, 0.4], [-0.6, -0.4], [0.6, -0.4]]"
      safety_margin: 0.10
      max_speed: 1.2
      max_yaw_rate: 0.7
      allow_reverse: true
