essay: It ignores extremes, says ann.
pick: 5
