<library path="clearway_nav2">
  <class type="clearway::Planner" base_class_type="nav2_core::GlobalPlanner">
    <description>Certified paths, with a speed limit for every waypoint</description>
  </class>
  <class type="clearway::Controller" base_class_type="nav2_core::Controller">
    <description>Follows any path among people, with no command from which the robot cannot stop</description>
  </class>
</library>
