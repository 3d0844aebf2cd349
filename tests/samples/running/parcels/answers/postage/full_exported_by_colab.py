"""hw.ipynb"""

!pip install pandas

# Commented out IPython magic to ensure Python compatibility.
# %%time
# def postage(kg):
#     return 3 * kg
