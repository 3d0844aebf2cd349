"""From a program to a run: the plain values in `program`, and the two runners."""
