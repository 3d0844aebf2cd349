essay: Skew.
