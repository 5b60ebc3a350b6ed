# A 1.3 × 0.7 m campus cart that steers like a car, with its base frame on the rear axle.
# What is not set here has its default.
/**/clearway:
  ros__parameters:
    robot:
      footprint: "[[1.05, 0.35], [-0.25, 0.35], [-0.25, -0.35], [1.05, -0.35]]"
      safety_margin: 0.10
      max_speed: 2.0
      min_turning_radius: 1.2
      allow_reverse: true
      max_reverse_speed: 0.5
