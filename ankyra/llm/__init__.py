"""The litellm adapter: what a model is asked, and how its replies are read."""
