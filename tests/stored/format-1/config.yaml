title: Stored
seed: not-a-secret
due: 2026-03-13 23:59
timezone: America/New_York
late: {percent_per_day: 10}
reveal: solutions
