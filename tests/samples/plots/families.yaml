# Ways of drawing one picture. The first under `same` is the reference, and all the others must pass against it.
# Each of them must fail once the data changes. Each under `wrong` must fail with the message that follows it.
# `d` has the numbers a, b and c, the categories g and h, and the dates t. `m` is the mean of b by g, `w` the same
# by g and h, and `s` a monthly series.
line:
  same:
    - plt.plot(d.a, d.b)
    - d.plot(x="a", y="b", style="o--")
    - sns.lineplot(d, x="a", y="b")
    - plt.plot(d.a[::-1], d.b[::-1].astype("float32"), lw=4); plt.plot([], [], label="x"); plt.legend(); plt.grid()
    - plt.plot(d.a, d.b); plt.axhline(0); plt.axvline(3); plt.plot([0, 9], [0, 9], "k--")
  wrong:
    plt.scatter(d.a, d.b): no lines, only points
    plt.plot(d.b, d.a): wrong way round
    plt.plot(d.a[:-1], d.b[:-1]): should join 24 points, not 23
    e = d.sort_values("b"); plt.plot(e.a, e.b): wrong order
    plt.step(d.a, d.b): a line
    plt.semilogy(d.a, d.b): y axis should be linear
    plt.plot(d.a, d.b); plt.gca().invert_yaxis(): runs the wrong way
    d[["a", "b"]].plot(): too many lines
    plt.plot(d.a, d.b); plt.plot(d.a, d.c): too many lines
named lines:
  same:
    - "[plt.plot(p.a, p.b, label=k) for k, p in d.groupby('h')]; plt.legend()"
    - sns.relplot(d, x="a", y="b", hue="h", kind="line")
    - "[plt.plot(p.a, p.b) for k, p in list(d.groupby('h'))[::-1]]; plt.legend(['Group 2', 'Group 1'])"
  wrong:
    "[plt.plot(p.a, p.b) for k, p in d.groupby('h')]; plt.legend(['q', 'p'])": legend names the wrong series
    "[plt.plot(p.a, p.b) for k, p in d.groupby('h')]; plt.legend(['Group q', 'Group p'])": legend names the wrong series
    sns.lineplot(d, x="a", y="b", hue=d.h[::-1].values): legend names the wrong series
line with dressed-up ticks:
  same:
    - plt.plot(d.a + 2000, d.b); plt.xticks([2000, 2010], ["start", "middle"])
    - d.set_index((d.a + 2000).astype(int).astype(str)).b.plot()
  wrong:
    plt.plot(d.a + 2001, d.b); plt.xticks([2005], ["x"]): a line
time series:
  same:
    - s.plot()
    - plt.plot(s.index, s)
    - sns.lineplot(s)
    - s.to_period().plot()
    - plt.plot(s.index.month_name(), s)
  wrong:
    s.shift(1, freq="ME").plot(): expected (2024-01-01
    plt.plot(s.index.month_name()[::-1], s): a line
    plt.plot(s.values): a line
line over categories:
  same:
    - m.plot()
    - plt.plot(m.index, m)
    - sns.pointplot(d, x="g", y="b", order=list(m.index))
  wrong:
    plt.plot(m.index[::-1], m): line
    plt.plot(m.values): have no names
threshold:
  same:
    - plt.hist(d.b); plt.axvline(d.b.mean())
    - plt.hist(d.b); plt.vlines(d.b.mean(), 0, 3)
    - plt.plot([d.b.mean()] * 2, [0, 5]); d.b.hist()
    - sns.histplot(d.b, bins=10, kde=True); sns.rugplot(d.b); plt.axvline(d.b.mean())
  wrong:
    plt.hist(d.b); plt.axvline(d.b.median()): straight line at x =
    plt.hist(d.b); plt.axvline(d.b.median()); plt.axvline(d.b.mean()): too many lines
    plt.hist(d.b); sns.rugplot([d.b.mean()]): straight line at x =
    plt.hist(d.b); plt.axhline(d.b.mean()): straight line at x =
fitted line:
  same:
    - sns.regplot(d, x="a", y="b")
    - plt.scatter(d.a, d.b); plt.plot(d.a, np.polyval(np.polyfit(d.a, d.b, 1), d.a))
    - k, y = np.polyfit(d.a, d.b, 1); plt.plot(d.a, d.b, "o"); plt.axline((0, y), slope=k)
    - plt.scatter(d.a, d.b); plt.plot([-5, 40], np.polyval(np.polyfit(d.a, d.b, 1), [-5, 40]))
  wrong:
    plt.scatter(d.a, d.b); plt.plot(d.a, np.polyval(np.polyfit(d.a, d.c, 1), d.a)): a line
    plt.scatter(d.a, d.b): no lines
fitted curve:
  same:
    - sns.regplot(d, x="c", y="b", order=2, ci=None)
    - e = np.sort(d.c); plt.scatter(d.c, d.b); plt.plot(e, np.polyval(np.polyfit(d.c, d.b, 2), e))
  wrong:
    e = np.sort(d.c); plt.scatter(d.c, d.b); plt.plot(e, np.polyval(np.polyfit(d.c, d.b, 3), e)): a line
    plt.scatter(d.c, d.b); plt.plot(d.c, np.polyval(np.polyfit(d.c, d.b, 2), d.c)): a line
density:
  same:
    - sns.kdeplot(d.b)
    - d.b.plot.kde()
    - sns.kdeplot(d.b, fill=True, gridsize=300)
  wrong:
    sns.kdeplot(d.b, bw_adjust=1.2): a line
cumulative distribution:
  same:
    - sns.ecdfplot(d.b)
    - plt.ecdf(d.b)
    - plt.step(np.sort(d.b), np.arange(1, 25) / 24, where="post")
scatter:
  same:
    - plt.scatter(d.a, d.b)
    - d.sample(frac=1, random_state=0).plot.scatter("a", "b", c="c")
    - sns.scatterplot(d, x="a", y="b", hue="g")
    - plt.plot(d.a, d.b, "rx")
    - alt.Chart(d).mark_circle().encode(x="a", y="b")
  wrong:
    plt.scatter(d.b, d.a): wrong way round
    plt.scatter(d.a[1:], d.b[1:]): too few points
    plt.scatter([*d.a, 1], [*d.b, 1]): too many points
groups of points:
  same:
    - sns.scatterplot(d, x="a", y="b", hue="g")
    - plt.scatter(d.a, d.b, c=d.g.astype("category").cat.codes, cmap="jet")
    - "[plt.plot(p.a, p.b, m, label=k) for m, (k, p) in zip('os^', d.groupby('g'))]; plt.legend()"
    - alt.Chart(d).mark_point().encode(x="a", y="b", color="g")
  wrong:
    sns.scatterplot(d, x="a", y="b", hue="h"): group the points wrongly
    sns.scatterplot(d, x="a", y="b", hue=np.sort(d.g)): group the points wrongly
    plt.scatter(d.a, d.b): one colour
    "[plt.scatter(p.a, p.b) for k, p in d.groupby('g')]; plt.legend(['west', 'south', 'north'])": legend names
clusters and their centres:
  same:
    - sns.scatterplot(d, x="a", y="b", hue=d.index % 3, palette="Set1"); plt.scatter([1, 2, 3], [5, 6, 7], marker="X", c="k")
    - sns.scatterplot(d, x="a", y="b", hue=2 - d.index % 3, palette="Set1"); plt.plot([1, 2, 3], [5, 6, 7], "k*")
    - plt.scatter(d.a, d.b, c=d.index % 3); plt.scatter([1, 2, 3], [5, 6, 7], marker="*", c=[0, 1, 2])
  wrong:
    plt.scatter(d.a, d.b, c=d.index // 8); plt.scatter([1, 2, 3], [5, 6, 7], marker="*", c=[0, 1, 2]): group the points wrongly
shaded points:
  same:
    - plt.scatter(d.a, d.b, c=d.c); plt.colorbar()
    - sns.scatterplot(d, x="a", y="b", hue="c")
    - sns.scatterplot(d, x="a", y="b", hue="c", palette="coolwarm")
    - sns.scatterplot(d, x="a", y="b", hue="c", palette=sns.light_palette("teal", as_cmap=True))
  wrong:
    plt.scatter(d.a, d.b, c=d.b): show the wrong values
    sns.scatterplot(d, x="a", y="b", hue="a"): show the wrong values
bubbles:
  same:
    - plt.scatter(d.a, d.b, s=d.c * 9)
    - sns.scatterplot(d, x="a", y="b", size="c")
  wrong:
    plt.scatter(d.a, d.b, s=d.b): sizes
    plt.scatter(d.a, d.b): sizes
strip:
  same:
    - sns.stripplot(d, x="g", y="b")
    - sns.swarmplot(d, x="g", y="b")
    - plt.scatter(d.g[::-1], d.b[::-1])
  wrong:
    sns.stripplot(d, x="h", y="b"): categories on the x axis are wrong
bars:
  same:
    - sns.barplot(d, x="g", y="b")
    - m.plot.bar(rot=0)
    - plt.bar_label(plt.bar(m.index.str.title()[::-1], m[::-1], width=.3, color=["r", "g", "b"]))
    - plt.bar([10, 20, 30], m, width=5, tick_label=[f"{k} (n = 8)" for k in m.index])
    - sns.barplot(d, x="g", y="b", hue="g", errorbar=None)
    - alt.Chart(d).mark_bar().encode(x="g", y="mean(b)")
  wrong:
    plt.bar(m.index[::-1], m): wrong length
    plt.bar(["x", "y", "z"], m): categories on the x axis are wrong
    plt.bar(range(3), m): have no names
    m.plot.barh(): should be vertical
    m[:2].plot.bar(): a bar is missing
    plt.bar(m.index, m, bottom=1): should start at 0
bars coloured by group:
  same:
    - sns.barplot(d[:4], x="a", y="b", hue="h")
    - plt.bar([0, 2], d.b[[0, 2]]); plt.bar([1, 3], d.b[[1, 3]])
    - plt.bar(range(4), d.b[:4], color=["r", "k", "r", "k"])
  wrong:
    sns.barplot(d[:4], x="a", y="b", hue="g"): group the bars wrongly
bars at numbers:
  same:
    - m.set_axis([2019, 2020, 2023]).plot.bar()
    - plt.bar([2019, 2020, 2023], m)
    - sns.barplot(x=[2019, 2020, 2023], y=m.values)
    - plt.bar(["first", "second", "last"], m)
    - plt.bar(["Year 2023", "Year 2020", "Year 2019"], m[::-1])
  wrong:
    plt.bar(["Year 2023", "Year 2020", "Year 2019"], m): wrong length
    plt.bar([0, 1, 2], m): wrong places
    m.set_axis([2019, 2020, 2021]).plot.bar(): wrong places
bars at dates:
  same:
    - plt.bar(s.index, s, width=20)
    - s.plot.bar()
    - sns.barplot(x=s.index, y=s.values)
    - plt.bar(s.index.strftime("%b"), s)
    - s.groupby(s.index.month_name()).sum().plot.bar()
bars for true and false:
  same:
    - d.groupby(d.c > 3).b.mean().plot.bar()
    - plt.bar(["No", "Yes"], d.groupby(d.c > 3).b.mean())
sorted bars:
  same:
    - m.sort_values().plot.barh()
    - e = m.sort_values(ascending=False); sns.barplot(x=e.values, y=e.index)
    - alt.Chart(d).mark_bar().encode(y=alt.Y("g", sort="-x"), x="mean(b)")
  wrong:
    m.sort_values(ascending=False).plot.barh(): wrong order
grouped bars:
  same:
    - w.plot.bar()
    - sns.barplot(d, x="g", y="b", hue="h")
    - x = np.arange(3); plt.bar(x, w.q, .3, label="q"); plt.bar(x + .3, w.p, .3, label="p"); plt.xticks(x + .15, w.index)
    - x = np.arange(3); plt.bar(x, w.p, .4); plt.bar(x + .4, w.q, .4); plt.xticks(x, w.index)
    - x = np.arange(3); plt.bar(x + .3, w.p, .3); plt.bar(x + .6, w.q, .3); plt.xticks(x, w.index)
  wrong:
    w.plot.bar(stacked=True): should be side by side, not stacked
    plt.bar(w.index, w.p); plt.bar(w.index, w.q): side by side
    w.T.plot.bar(): categories
    w.set_axis(["q", "p"], axis=1).plot.bar(): legend names
stacked bars:
  same:
    - w.plot.bar(stacked=True)
    - plt.bar(w.index, w.q); plt.bar(w.index, w.p, bottom=w.q)
    - plt.bar(w.index, w.p + w.q); plt.bar(w.index, w.p)
    - sns.histplot(d, x="g", weights=d.b / 4, hue="h", multiple="stack", shrink=.8)
  wrong:
    plt.bar(w.index, w.p); plt.bar(w.index, w.q): should be stacked, not drawn over each other
    alt.Chart(d).mark_bar().encode(x="g", y=alt.Y("mean(b)").stack("normalize"), color="h"): wrong length
    alt.Chart(d).mark_bar().encode(x="g", y=alt.Y("mean(b)").stack("center"), color="h"): expected a matplotlib plot
    alt.Chart(d).mark_bar().encode(x="g", y=alt.Y("mean(b)").scale(type="sqrt"), color="h"): should be linear
shares:
  same:
    - w.div(w.sum(axis=1), axis=0).plot.bar(stacked=True)
    - alt.Chart(d).mark_bar().encode(x="g", y=alt.Y("mean(b)").stack("normalize"), color="h")
histogram:
  same:
    - plt.hist(d.b, bins=6)
    - d.hist("b", bins=6, rwidth=.7)
    - plt.hist(d.b, bins=6, histtype="step")
    - e = plt.hist(d.b, bins=6, histtype="stepfilled")[1]; plt.xticks(e, [f"{v:.0f} kg" for v in e])
    - plt.stairs(*np.histogram(d.b, 6))
    - sns.histplot(d.b, bins=6, kde=True)
    - sns.histplot(d.b, bins=6, element="step")
    - sns.histplot(d.b, bins=6, element="step", fill=False)
    - plt.hist(d.b, bins=6); plt.xticks([5, 7, 9, 11, 13, 15], list("abcdef"))
    - "[bar.set_color(f'C{n}') for n, bar in enumerate(plt.hist(d.b, bins=6)[2])]; plt.xticks([5, 7, 9, 11, 13, 15], list('abcdef'))"
  wrong:
    plt.hist(d.b, bins=7): wrong places
    plt.hist(d.b, bins=6, density=True): wrong length
    plt.hist(d.b, bins=6, cumulative=True): wrong length
    plt.hist(d.b, bins=6, orientation="horizontal", histtype="step"): should be vertical
    plt.hist(d.b, bins=6, log=True): linear
two histograms:
  same:
    - "[plt.hist(p.b, np.arange(0, 24, 3), alpha=.5, label=k) for k, p in d.groupby('h')]"
    - sns.histplot(d, x="b", hue="h", bins=np.arange(0, 24, 3))
    - plt.hist([p.b for k, p in d.groupby('h')], np.arange(0, 24, 3), histtype="step")
  wrong:
    sns.histplot(d, x="b", hue="h", bins=np.arange(0, 24, 3), multiple="stack"): not stacked
error bars:
  same:
    - m.plot.bar(yerr=d.groupby("g").b.std(), capsize=4)
    - sns.barplot(d, x="g", y="b", errorbar="sd", capsize=.2)
    - e = d.groupby("g").b.std(); plt.bar(m.index, m); plt.vlines(m.index, m - e, m + e)
  wrong:
    m.plot.bar(): no error bars
    sns.barplot(d, x="g", y="b", errorbar="se"): should run from
points with error bars:
  same:
    - plt.errorbar(d.a, d.b, d.c, fmt="o", capsize=3)
    - d.plot.scatter("a", "b", yerr="c")
  wrong:
    plt.errorbar(d.a, d.b, xerr=d.c, fmt="o"): error bar
boxes:
  same:
    - sns.boxplot(d, x="g", y="b")
    - d.boxplot("b", by="g")
    - plt.boxplot([p.b for k, p in d.groupby("g")], notch=True, patch_artist=True, showmeans=True, showcaps=False)
    - sns.boxplot(d, x="g", y="b", order=["west", "north", "south"], fill=False); sns.stripplot(d, x="g", y="b")
    - plt.boxplot([p.b for k, p in d.groupby("g")][::-1])
  wrong:
    plt.boxplot([p.b for k, p in d.groupby("g")], tick_labels=["west", "north", "south"]): median of the box
    sns.boxplot(d, x="g", y="b", whis=.1): whisker
    sns.boxplot(d, y="g", x="b"): should be vertical
    sns.violinplot(d, x="g", y="b"): no boxes, only violins
one box:
  same:
    - d.b.plot.box()
    - plt.boxplot(d.b, tick_labels=["Rain"])
grouped boxes:
  same:
    - sns.boxplot(d, x="g", y="b", hue="h")
    - sns.catplot(d, x="g", y="b", hue="h", kind="box", hue_order=["q", "p"], width=.5)
violins:
  same:
    - sns.violinplot(d, x="g", y="b")
    - plt.violinplot([p.b for k, p in d.groupby("g")], showmedians=True)
    - sns.violinplot(d, x="g", y="b", inner="quart", cut=0, width=.4)
  wrong:
    sns.violinplot(d, x="g", y="c"): wrong shape
pie:
  same:
    - plt.pie(m, labels=m.index)
    - m[::-1].plot.pie(autopct="%.0f%%", startangle=90, explode=[0, .1, 0], shadow=True)
    - plt.pie(m, wedgeprops=dict(width=.4)); plt.legend(m.index)
  wrong:
    plt.pie(m, labels=m.index[::-1]): wrong name
    plt.pie(m): no names
    plt.plot([0, 1]): no pies
areas:
  same:
    - d.plot.area(x="a", y=["b", "c"])
    - plt.stackplot(d.a, d.b, d.c)
    - plt.fill_between(d.a, d.b + d.c, d.b); plt.fill_between(d.a, d.b, alpha=.2)
  wrong:
    d.plot.area(x="a", y=["b", "c"], stacked=False): filled area is wrong
band:
  same:
    - sns.lineplot(d, x=d.a // 4, y="b", errorbar="sd")
    - e = d.groupby(d.a // 4).b.agg(["mean", "std"]); e["mean"].plot(); plt.fill_between(e.index, e["mean"] - e["std"], e["mean"] + e["std"])
  wrong:
    sns.lineplot(d, x=d.a // 4, y="b", errorbar=None): no filled areas
    sns.lineplot(d, x=d.a // 4, y="b"): filled area is wrong
the author's own band:
  same:
    - sns.lineplot(d, x="a", y="c"); plt.fill_between(d.a, d.c, d.b, alpha=.2)
    - plt.plot(d.a, d.c); plt.fill_between(d.a, d.b, d.c)
heat map:
  same:
    - sns.heatmap(w, annot=True)
    - plt.imshow(w, cmap="gray"); plt.colorbar()
    - plt.matshow(w); plt.xticks(range(2), w.columns); plt.yticks(range(3), w.index)
    - plt.pcolormesh(w.values[::-1])
    - sns.heatmap(w.iloc[::-1, ::-1])
  wrong:
    sns.heatmap(w.T): wrong
    sns.heatmap(w, xticklabels=["q", "p"]): in row 0, column 0
    plt.pcolormesh(w.values): upside down
two-dimensional histogram:
  same:
    - plt.hist2d(d.a, d.b, bins=4)
    - sns.histplot(d, x="a", y="b", bins=4)
    - n, x, y = np.histogram2d(d.a, d.b, 4); plt.imshow(n.T, origin="lower", extent=(*x[[0, -1]], *y[[0, -1]]))
  wrong:
    plt.hist2d(d.a, d.b * 2, bins=4): wrong range
hexagons:
  same:
    - plt.hexbin(d.a, d.b, gridsize=5)
    - d.plot.hexbin("a", "b", gridsize=5, mincnt=1)
contours:
  same:
    - plt.contourf(d.b.values.reshape(4, 6))
    - plt.contourf(range(6), range(4), d.b.values.reshape(4, 6), 20, cmap="gray")
  wrong:
    plt.contour(d.b.values.reshape(4, 6)): should be filled
chosen contours:
  same:
    - plt.contour(d.b.values.reshape(4, 6), levels=[9])
    - plt.clabel(plt.contour(d.b.values.reshape(4, 6) - 9, levels=[0]))
  wrong:
    plt.contour(d.b.values.reshape(4, 6), levels=[10]): wrong levels
three dimensions:
  same:
    - plt.axes(projection="3d").scatter(d.a, d.c, d.b)
    - ax = plt.axes(projection="3d"); ax.plot(d.a, d.c, d.b, "o"); ax.view_init(10, 10)
  wrong:
    plt.scatter(d.a, d.c): three-dimensional
surface:
  same:
    - plt.axes(projection="3d").plot_surface(*np.mgrid[:4, :6], d.b.values.reshape(4, 6))
    - plt.axes(projection="3d").plot_trisurf(*np.mgrid[:4, :6].reshape(2, -1), d.b, cmap="jet")
arrows, shapes and notes:
  same:
    - plt.quiver(d.a, d.c, d.b, d.c); plt.axvspan(2, d.b.mean()); plt.text(1, 2, "peak")
    - plt.quiver(d.a, d.c, d.b, d.c, scale=9); plt.axvspan(2, d.b.mean(), color="r"); plt.annotate("Peak", (1.1, 2))
  wrong:
    plt.quiver(d.a, d.c, d.b, d.c); plt.axvspan(2, d.b.mean()): a note is missing
    plt.quiver(d.a, d.c, d.b, d.c); plt.axvspan(2, 4): shape
panels:
  same:
    - f, (l, r) = plt.subplots(1, 2); l.plot(d.a, d.b); r.plot(d.a, d.c)
    - plt.subplot(122).plot(d.a, d.c); plt.subplot(121).plot(d.a, d.b)
    - sns.relplot(d.melt("a", ["b", "c"]), x="a", y="value", col="variable", kind="line")
  wrong:
    d.plot(x="a", y=["b", "c"], subplots=True): expected 1 row of 2, got 2 rows of 1
    d.plot(x="a", y=["c", "b"], subplots=True, layout=(1, 2)): "plot 1: "
    d.plot(x="a", y=["b", "c"]): expected 2 plots, got 1
facets:
  same:
    - sns.relplot(d, x="a", y="b", col="h")
    - "[ax.set_title(f'Group {k}') and ax.scatter('a', 'b', data=d[d.h == k]) for ax, k in zip(plt.subplots(1, 2)[1], 'qp')]"
  wrong:
    "[ax.set_title(t) and ax.scatter('a', 'b', data=d[d.h == k]) for ax, k, t in zip(plt.subplots(1, 2)[1], 'pq', 'qp')]": wrong places
facets in a chosen order:
  same:
    - sns.relplot(d, x="a", y="b", col="h", col_order=["p", "q"])
    - alt.Chart(d).mark_point().encode(x="a", y="b", column="h")
  wrong:
    sns.relplot(d[::-1], x="a", y="b", col="h"): wrong order
twin axes:
  same:
    - plt.plot(d.a, d.b); plt.twinx().plot(d.a, d.c)
    - d.plot(x="a", y=["b", "c"], secondary_y="c")
words:
  same:
    - sns.scatterplot(d, x="a", y="b").set(title=f"Rain on {len(d)} days", ylabel="Rain (mm)")
    - plt.scatter(d.a, d.b); plt.suptitle("rain on\n24 days"); plt.ylabel("rain ($mm$)"); plt.xlabel("Day")
  wrong:
    plt.scatter(d.a, d.b); plt.ylabel("Rain (mm)"): no title
    sns.scatterplot(d, x="a", y="b").set(title="Rain on 24 days"): y label is wrong
chart:
  same:
    - alt.Chart(d, title="T").mark_circle().encode(alt.X("a").scale(zero=False), alt.Y("b").scale(type="log"), color="g", tooltip="c")
    - alt.Chart(d[::-1]).mark_point(size=9).encode(alt.X("a").scale(zero=False).title("A"), alt.Y("b").scale(type="log"), alt.Color("g").scale(scheme="set1"), tooltip=["a", "c"]).properties(title="t", width=99).interactive()
  wrong:
    alt.Chart(d, title="T").mark_circle().encode(x="a", y=alt.Y("b").scale(type="log"), color="g", tooltip="c"): scale.zero of x
    alt.Chart(d, title="T").mark_circle().encode(alt.X("a").scale(zero=False), y="b", color="g", tooltip="c"): scale.type of y
    alt.Chart(d).mark_circle().encode(alt.X("a").scale(zero=False), alt.Y("b").scale(type="log"), color="g", tooltip="c"): no title
    alt.Chart(d, title="T").mark_circle().encode(alt.X("a").scale(zero=False), alt.Y("b").scale(type="log"), color="g"): tooltip
    plt.scatter(d.a, d.b): expected an Altair chart
summed chart:
  same:
    - alt.Chart(d).mark_bar().encode(alt.X("g").sort("-y"), y="mean(b)")
    - alt.Chart(m.rename("mean").reset_index()).mark_bar().encode(alt.X("g").sort("-y"), y="mean")
    - alt.Chart(m.nlargest(3).reset_index()).mark_bar().encode(alt.X("g:O").sort(None), y="b")
    - e = alt.Chart(d).encode(alt.X("g").sort(field="b", op="mean", order="descending"), y="mean(b)"); e.mark_bar() + e.mark_text()
  wrong:
    alt.Chart(d).mark_bar().encode(alt.X("g").sort("-y"), y="sum(b)"): expected the aggregate 'mean'
    alt.Chart(d).mark_bar().encode(alt.X("g").sort("-y"), y="mean(b)", color="h"): splits the marks
    alt.Chart(d).mark_bar().encode(x="g", y="mean(b)"): sort of x
binned chart:
  same:
    - alt.Chart(d).mark_bar().encode(alt.X("b").bin(), y="count()").transform_filter(alt.datum.c > 2).facet(row="h")
    - alt.Chart(d).mark_bar().encode(alt.X("b").bin(maxbins=10), y="count(g)", row="h").transform_filter("datum.c>2")
  wrong:
    alt.Chart(d).mark_bar().encode(alt.X("b").bin(maxbins=30), y="count()", row="h").transform_filter("datum.c>2"): bin.maxbins
    alt.Chart(d).mark_bar().encode(alt.X("b").bin(), y="count()", row="h").transform_filter("datum.c>3"): transform
    alt.Chart(d.assign(c=9)).mark_bar().encode(alt.X("b").bin(), y="count()", row="h").transform_filter("datum.c>2"): data is wrong
layered chart:
  same:
    - e = alt.Chart(d).encode(x="t", y="b"); e.mark_line() + e.mark_point()
    - alt.layer(alt.Chart().mark_circle(), alt.Chart().mark_line(color="red"), data=d).encode(x="t:T", y="b:Q")
    - alt.Chart(d).mark_line(point=True).encode(x="t", y="b")
  wrong:
    e = alt.Chart(d).encode(x="t", y="b"); e.mark_line() | e.mark_point(): laid out wrongly
    alt.Chart(d).mark_line(point=True).encode(x="t", y="b", color="h"): nothing should be encoded as color
    alt.Chart(d).mark_line(point=True).encode(x="t", y="b", order="b"): nothing should be encoded as order
    alt.Chart(d).mark_line(point=True, interpolate="step").encode(x="t", y="b"): interpolate
