# What the route graph asks for at a place on the path, such as to open a door.

float64 distance  # metres from the start of the path
string name
string type
string trigger    # NODE, ON_ENTER or ON_EXIT
string metadata   # a JSON object
