from grader.plots.comparing import same_plot as same_chart

__all__ = ["same_chart"]
