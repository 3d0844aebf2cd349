title: k-means and DataFrame.apply
# Fixes the random cases and each student's quiz. This one is public: `grader init` writes a secret one.
seed: example
limits: {cpu_seconds: 5, memory_mb: 1024}
