from grader.plots.comparing import same_plot

__all__ = ["same_plot"]
