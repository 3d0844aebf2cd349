from sklearn.cluster import KMeans
KMeans(1).fit(x[:, None])
