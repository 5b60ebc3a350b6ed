# One road of a route, and what to do at its end.

string text           # such as "follow road 17 for 120 m, turn left at junction 3"
uint32 road
string road_name      # empty when it has none
float64 length        # metres along the path
string then           # straight, left, right, back or arrive
int64 junction        # the id of the junction at the end; -1 when there is none
string junction_name
Operation[] operations
