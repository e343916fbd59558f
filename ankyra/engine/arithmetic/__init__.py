"""Exact linear arithmetic over rational and whole numbers. `system.System` is the way in."""
