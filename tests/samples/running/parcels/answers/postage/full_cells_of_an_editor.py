# %%
%%bash
ls -l

# %%
%%time
def postage(kg):
    return 3 * kg
