kind: code
call: top_three(df)
cases:
  - name: ties at the top and at the cut
    given: df = pd.DataFrame(dict(name=list("abcde"), score=[9, 5, 9, 5, 1]))
