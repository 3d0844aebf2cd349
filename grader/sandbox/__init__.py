"""Running untrusted code. The files here are the grader's side, and `child/` is the confined side."""
