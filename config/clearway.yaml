# Parameters for the planner node and for `clearway plan --params`. Every value here is the default.
#
# This section is for a node of any namespace. To give each robot its own, name it in full, as in
# /robot1/clearway. A node that finds no section for itself refuses to start.
/**/clearway:
  ros__parameters:
    robot:
      radius: 0.22             # m; a circle about the base frame that covers the body
      footprint: ""            # "[[x, y], …]" in m about the base frame; it replaces the radius
      safety_margin: 0.10      # m beyond the radius, for localisation error
      max_speed: 1.5           # m/s
      min_speed: 0.05          # m/s; no speed limit is lower
      max_accel: 0.5           # m/s²
      max_decel: 0.5           # m/s²
      max_lateral_accel: 0.5   # m/s²
      max_yaw_rate: 1.0        # rad/s
      max_yaw_accel: 2.5       # rad/s²
      min_turning_radius: 0.0  # m; 0 for a robot that can turn on the spot
      allow_reverse: false     # for a robot with a footprint or a turning radius
      max_reverse_speed: 0.3   # m/s
    map:
      file: ""                 # a map_server YAML file; empty takes the map from the topic
      allow_unknown: false
      occupied_threshold: 65   # use 100 for a costmap that is already inflated
      keepout_file: ""         # a keep-out mask, as a map_server YAML file
      speed_mask_file: ""      # a speed mask; its limit is base + multiplier × the cell's value
      speed_mask_base: 100.0
      speed_mask_multiplier: -1.0
      speed_mask_percent: true # of robot.max_speed; false for m/s
      closures_file: ""        # named closures; if empty, the node keeps its own file under ~/.ros
      places_file: ""          # named places, such as docks
    search:
      algorithm: jps
      heuristic_weight: 1.0
      narrow_cost: 2.0         # higher prefers wider ways
      zone_cost: 5.0           # m extra for a metre in a zone of value 100
      reverse_cost: 1.0        # m extra for a metre backwards
      direction_change_cost: 2.0 # m extra for each change between forwards and backwards
      seed: 1                  # of the route finders that sample
      iterations: 1000         # in which rrt_star and kinodynamic_rrt_star improve a path
      time_limit: 5.0          # s
    start:
      escape_distance: 2.0     # m; the longest way out for a robot that stands too close
    goal:
      tolerance: 0.5           # m that a goal in or too near an obstacle may be moved
      approach_speed: 0.2      # m/s
      approach_distance: 0.3   # m
      docking_distance: 1.0    # m of straight along the goal's heading
      arrival_distance: 0.25   # m within which a robot that stops has arrived
      arrival_angle: 0.25      # rad
    scan:
      min_range: 0.0           # m; nearer readings are parts of the robot
      max_range: 6.0           # m
      min_height: 0.05         # m; a lower hit is the floor
      max_height: 2.0          # m; a higher hit is overhead
      dropout_is_free: false   # true for a lidar that reports no echo as NaN, 0 or over range_max
      wall_tolerance: 0.03     # m within which a hit is a mapped wall
      lifetime: 10.0           # s until an obstacle out of sight is forgotten
    replan:
      max_deviation: 0.5       # m off the path at which the robot gets a new one
      min_gain: 1.0            # m that another route must save
      period: 1.0              # s between looks for a better route
      patience: 30.0           # s that a goal waits for a way to open
      progress_timeout: 45.0   # s of standing or going to and fro until a goal fails
    follow:
      algorithm: teb           # or dwa, vfh, potential_field
      reaction_time: 0.2       # s from sensing until a command acts
      stop_margin: 0.03        # m from any scanned obstacle
      rear_guarded: false      # true lets it back up where no lidar sees
      goal_distance: 0.02      # m
      goal_angle: 0.03         # rad
      patience: 4.0            # s without progress until it asks for a new plan
      rate: 20.0               # Hz of cmd_vel
      stamped: false           # true for TwistStamped, false for Twist
      input_timeout: 0.5       # s after which a scan, odometry or TF is stale, and the robot stops
      planner_timeout: 1.0     # s of silence from the planner after which it stops
    roadmap:
      file: ""                 # a GeoJSON route graph; empty extracts the network from the map
      lane_distance: 1.0       # m that a path may be from its lane in that graph
      allow_free_driving: false  # true leaves that graph where its lanes offer no route
      narrow_cost: 0.5         # m extra for a metre on a road just wide enough
      local_distance: 5.0      # m at each end that are planned on the grid
      bend_radius: 1.8         # m that a bend gives up comfort for
      bend_comfort: 0.4        # the share of its comfort that it keeps
    path:
      spacing: 0.05            # m between waypoints, at most
      comfort_margin: 0.5      # m beyond radius plus margin, where there is space
      keep_side: none          # or right, or left, wherever two robots have room
      tolerance: 0.3           # m that compression may move the path
      smooth: true             # false leaves corners sharp, with a turn on the spot at each
      narrow_speed: 0.4        # m/s where there is no room to spare
      narrow_margin: 0.3       # m of spare room at which a passage no longer slows the robot
      max_free_width: 1.5      # m that a waypoint reports to either side, at most
    node:
      map_frame: map
      base_frame: base_link
      wait: 2.0                # s that a request waits for a map or a transform
      tf_max_age: 2.0          # s after which the robot's pose counts as lost
      scan_topic: scan         # empty turns live obstacles off
      cloud_topic: ""          # PointCloud2, from a depth camera or a 3D lidar
      scan_max_age: 1.0        # s after which a scan counts as stale
      keepout_info_topic: ""   # a Nav2 keep-out filter's info topic, in place of map.keepout_file
      speed_info_topic: ""     # a Nav2 speed filter's info topic, in place of map.speed_mask_file
      follow_rate: 10.0        # Hz at which progress is checked and speed_limit is sent
      reaction_time: 0.3       # s that the robot takes to act on speed_limit
    snapshots:
      folder: ""               # for `clearway replay`; empty is clearway/snapshots under ROS_HOME
      keep: 5                  # of the newest failures
      max_megabytes: 50.0      # that they take at most
      save_now: false          # set to true, the Nav2 plugin saves its newest plan
    nav2:
      enabled: false           # plan on Nav2's global costmap, and leave goals and driving to Nav2
      controller_max_speed: 0.0 # m/s; must be set when enabled
      least_speed_limit: 0.1   # m/s; a lower limit might trip the progress checker
      approach_scaling_distance: 0.0 # m; RPP's approach_velocity_scaling_dist
      costmap_wait: 3.0        # s that a request with no way waits for a newer costmap
      costmap_timeout: 5.0     # s of silence after which the costmap counts as dead
      footprint_padding: 0.01  # m; the global costmap's
      keepout_filter: false    # the keep-out mask follows the global costmap's filter when that is toggled
