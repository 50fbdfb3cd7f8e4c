"""Where `VideoRecorder` was first released, which imports and pickles still name."""

from robot_sim.runtime.video import VideoRecorder

__all__ = ["VideoRecorder"]
