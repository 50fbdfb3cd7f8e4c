"""Moving an arm among obstacles: inverse kinematics, paths, grasps, picking and placing.

`reaching`, `picking`, `placing` and `handles` are the entry points. They choose a goal, `ways`
finds how to get there, and `following` produces the actions.

A *configuration* is a point of the robot's `ConfigurationSpace`: the base's (x, y, heading) if it
drives, and then the arm's joints. A *path* is a list of configurations. A *way* is a path, or else
a drive after which the path is planned. A *visit* is the straight motions into and out of a grasp
or a release.
"""
