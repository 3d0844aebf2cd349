# Advice for you. Grades come from your instructor's own copy of the problems.
check:
  image: python:@PYTHON@
  timeout: 15 minutes
  script:
    - python -m pip install -r requirements.txt
    - python -m grader check --junit checks.xml
  artifacts:
    when: always
    reports:
      junit: checks.xml
