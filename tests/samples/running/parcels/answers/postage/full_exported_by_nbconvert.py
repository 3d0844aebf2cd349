#!/usr/bin/env python
# coding: utf-8

# In[1]:

get_ipython().run_line_magic('matplotlib', 'inline')
get_ipython().system('pip install pandas')

# In[2]:

get_ipython().run_cell_magic('time', '', 'def postage(kg):\n    return 3 * kg\n')
