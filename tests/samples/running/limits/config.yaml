title: Tight limits
limits: {cpu_seconds: 0.3, memory_mb: 100}
