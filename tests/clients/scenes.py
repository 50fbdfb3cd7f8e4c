"""A kitchen with a door, a crate and a fan that never stops, and an arm to put in it."""

from pathlib import Path

KITCHEN = Path(__file__).with_name("kitchen.xml")
ARM = Path(__file__).with_name("arm.urdf")
BALL = '<body><freejoint/><geom size=".05" mass=".3"/><site name="top" pos="0 0 .05"/></body>'
