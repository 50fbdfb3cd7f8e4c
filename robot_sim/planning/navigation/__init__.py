"""Maps of the floor, routes across them, and driving along those routes.

`navigate` is the entry point. `voxels` turns the scene into a map, `footprint` measures the robot's
clearance on it, `lattice` and `search` find a route, `folding` pulls the arm in, and `following`
steers the base.

A *stance* is the base's (x, y, heading), and a *posture* is the positions of the other joints. A
route consists of *legs*. A *cruise* is a leg with so much room that any heading fits.
"""
