title: Hints
seed: hints
