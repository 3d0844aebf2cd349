kind: code
call: package(s)
cases:
  - name: c
    given: |
      s = np.arange(4.0)
forbid: [sklearn, scipy.stats, random]
