"""Drives the planner and the follower in Gazebo, and scores them by its ground truth."""
