# A named area with a rule. One with no cost, speed limit or direction is shut.

string name
geometry_msgs/Point[] polygon  # at least three corners, in the map frame; z is ignored
float64 cost                   # from 1 to 99; 0 for none
float64 lifetime               # seconds of real time from now until it lifts itself; 0 for never
float64 speed_limit            # in m/s; 0 for none
bool is_one_way                # whether direction counts
float64 direction              # in radians; no path in it travels against this heading
