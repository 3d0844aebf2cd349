"""Downloads, rosters and gradebooks of learning management systems."""
