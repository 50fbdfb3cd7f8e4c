"""Random textures, lights and distractors, which cameras see and the physics does not."""
