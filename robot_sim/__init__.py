"""A MuJoCo robot simulator that is fast without a GPU and exactly repeatable."""
