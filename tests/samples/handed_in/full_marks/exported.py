get_ipython().run_line_magic('matplotlib', 'inline')
get_ipython().run_cell_magic('time', '', 'def double(x):\n    return x * 2\n')
def total(x):
    return x.sum()
