"""The steps that a batch of posts goes through. `engine.py` has their order."""
