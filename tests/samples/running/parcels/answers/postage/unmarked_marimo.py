import marimo

app = marimo.App()


@app.cell
def _():
    def postage(kg):
        return 3 * kg
    return (postage,)
