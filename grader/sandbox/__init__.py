"""Running untrusted code: the grader is in `host` and `session`, the confined side in `child`."""
