"""Reading matplotlib's artists into marks. Only the process that drew them imports this."""
