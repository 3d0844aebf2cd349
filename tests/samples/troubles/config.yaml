title: Troubles
seed: s
roster: roster.csv
limits: {cpu_seconds: 2, memory_mb: 100}
