"""Moving an arm among obstacles: inverse kinematics, paths, grasps, picking and placing."""
