"""Many episodes from a few, by moving their pieces along with the objects, as MimicGen does."""
