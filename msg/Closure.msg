# A named area that is shut, or costly to cross.

string name
geometry_msgs/Point[] polygon  # at least three corners, in the map frame; z is ignored
float64 cost                   # 0 shuts it; above 0 it stays open, at that cost
float64 lifetime               # seconds of real time from now until it lifts itself; 0 for never
