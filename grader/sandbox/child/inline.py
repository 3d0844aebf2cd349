"""The matplotlib back end of a child. As in Jupyter, `plt.show()` ends the figures that are open."""

from matplotlib._pylab_helpers import Gcf
from matplotlib.backends.backend_agg import FigureCanvasAgg

FigureCanvas = FigureCanvasAgg


def show(*arguments: object, **keywords: object) -> None:
    Gcf.destroy_all()
