"""What nav2.launch.py works out before anything starts. Nothing here imports ROS."""


class SetupError(Exception):
    """The user's files lack something, or contradict each other. The message says what to change."""
