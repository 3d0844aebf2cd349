# For .gitlab-ci.yml in the course's private repository.
grade:
  image: python:3.13
  when: manual
  script:
    - python -m pip install -r requirements.txt
    - git config --global url."https://oauth2:$STUDENT_REPOSITORIES_TOKEN@$CI_SERVER_HOST/".insteadOf "https://$CI_SERVER_HOST/"
    - mkdir clones && xargs -n 1 git -C clones clone --quiet --depth 1 -- < repositories.txt
    - python -m grader clones
  artifacts:
    when: always
    access: developer
    paths: [results]
