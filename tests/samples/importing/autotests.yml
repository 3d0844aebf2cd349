python3:
  setup: from hashlib import md5
  hash: md5({{snippet}}.encode() + b"{{salt}}").hexdigest()
  dispatch: type({{snippet}})
  normalize: str({{snippet}})
  check: assert {{snippet}} == "{{value}}", "{{message}}"
  templates:
    default:
      - {test: "{{snippet}}", fail: "{{snippet}} is off"}
