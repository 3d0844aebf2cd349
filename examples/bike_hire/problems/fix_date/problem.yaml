kind: code
title: Two ways to write a date
order: 4
points: 3
prompt: |
  Most stations write 6 March 2024 as "2024-03-06", but one writes "06/03/24". Write `fix_date(text)`, which
  takes either form and returns a Timestamp, a datetime or a date. For a day that does not exist, raise ValueError.
call: fix_date(text)
cases:
  - name: year first
    given: text = "2024-03-06"
    expect: pd.Timestamp(2024, 3, 6)
  - name: day first
    given: text = "06/03/24"
    expect: pd.Timestamp(2024, 3, 6)
  - name: no such day
    given: text = "30/02/24"
    raises: ValueError
  - name: other days
    given: |
      day = pd.Timestamp(2015, 1, 1) + pd.Timedelta(days=rng.integers(5000))
      text = day.strftime(rng.choice(["%d/%m/%y", "%Y-%m-%d"]))
    repeat: 20
    hidden: true
mistakes:
  - hint: Left to guess, pandas reads 06/03/24 as 3 June. Give it the format.
    code: |
      def fix_date(text):
          return pd.to_datetime(text)
alternatives:
  - |
    import datetime
    def fix_date(text):
        if "-" in text:
            return datetime.date.fromisoformat(text)
        day, month, year = map(int, text.split("/"))
        return datetime.datetime(2000 + year, month, day)
