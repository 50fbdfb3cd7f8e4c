"""The bridge to ROS 2. Only `node` imports ROS."""
