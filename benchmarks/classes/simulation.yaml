about: a simulation, with nothing worth sharing
data: ""
opening:
  - import numpy as np
questions:
  walk:
    right: |
      def walk(steps):
          <<return np.cumsum(steps)|$at, $path = 0, []
          for $step in steps:
              $at += $step
              $path.append($at)
          return np.array($path)>>
    wrong: |
      def walk(steps):
          return np.cumsum(steps)[::-1]
    problem:
      call: walk(steps)
      cases:
        - {name: three steps, given: "steps = np.array([1, 1, -1])"}
        - {name: random steps, given: "steps = rng.choice([-1, 1], 50)", repeat: 3, hidden: true}
    value: "[walk(np.array([1, 1, -1])), walk(np.arange(3))]"
  farthest:
    right: |
      $rng = np.random.default_rng(1)
      farthest = np.array([<<np.abs|abs>>(walk($rng.choice([-1, 1], 100))).max() for _ in range(2000)])
    wrong: |
      $rng = np.random.default_rng(1)
      farthest = np.array([walk($rng.choice([-1, 1], 100)).max() for _ in range(2000)])
  chance:
    right: <<chance = (farthest > 20).mean()|$far = np.count_nonzero(farthest > 20); chance = $far / len(farthest)>>
    wrong: chance = (farthest >= 20).mean()
  interval:
    right: |
      $rng = np.random.default_rng(2)
      $means = [$rng.choice(farthest, 2000).mean() for _ in range(500)]
      interval = <<np.percentile($means, [2.5, 97.5])|np.quantile($means, [0.025, 0.975])>>
    wrong: |
      $rng = np.random.default_rng(2)
      $means = [$rng.choice(farthest, 2000).mean() for _ in range(500)]
      interval = np.percentile($means, [5, 95])
