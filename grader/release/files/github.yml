# Advice for you. Grades come from your instructor's own copy of the problems.
name: check
on: [push, workflow_dispatch]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "@PYTHON@"
          cache: pip
      - run: python -m pip install -r requirements.txt
      - run: python -m grader check --junit checks.xml
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: checks
          path: checks.xml
