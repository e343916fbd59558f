"""Reading one case in a policy's vocabulary."""
