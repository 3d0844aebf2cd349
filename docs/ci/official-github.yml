# For .github/workflows/ in the course's private repository.
name: grade
on: workflow_dispatch
permissions:
  contents: read
jobs:
  grade:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install -r requirements.txt
      - run: git config --global url."https://x-access-token:$TOKEN@github.com/".insteadOf https://github.com/
        env:
          TOKEN: ${{ secrets.STUDENT_REPOSITORIES_TOKEN }}
      - run: mkdir clones && xargs -n 1 git -C clones clone --quiet --depth 1 -- < repositories.txt
      - run: python -m grader clones
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: results
          path: results
