import pandas as pd


def fix_date(text):
    return pd.to_datetime(text, format="%d/%m/%y" if "/" in text else "%Y-%m-%d")
