#!/usr/bin/env python
# A made-up student's notebook, exported as a script. The old labels are not copied before they change.

# In[1]:

get_ipython().run_line_magic('matplotlib', 'inline')
import numpy as np
import matplotlib.pyplot as plt
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler

# In[2]:

def assign_labels(X, centers):
    return np.column_stack([np.linalg.norm(X - c, axis=1) for c in centers]).argmin(axis=-1)

def compute_centroids(X, centers, labels):
    centers = centers.astype(float)
    for i in np.unique(labels):
        centers[i, :] = np.average(X[labels == i, :], axis=0)
    return centers

# In[5]:

def kmeans(X, centers, max_iter):
    labels = np.full(X.shape[0], -1)
    for step in range(max_iter):
        old_labels = labels
        labels[:] = assign_labels(X, centers)
        centers = compute_centroids(X, centers, labels)
        if np.all(old_labels == labels):
            break
    return centers, labels, step + 1

# In[6]:

def plot_clusters(centers, labels, img_shape):
    width, height, depth = img_shape
    plt.imshow(centers[labels].reshape(height, width, depth))

img = plt.imread('/Users/leo/Downloads/bird.png')
for k in range(2, 65):
    c, l, n = kmeans(img.reshape(-1, 3), np.random.rand(k, 3), 1000)
    plot_clusters(c, l, img.shape)
    plt.show()

# In[9]:

def sklearn_labels(df, k):
    scaled = StandardScaler().fit_transform(df[['x', 'y']])
    return KMeans(n_clusters=k, n_init=10, random_state=1).fit_predict(scaled)

def row_score(df):
    return df.apply(lambda s: s['y'] + 2 ** s['x'], axis='columns')

def column_ends(df):
    return df.apply(lambda s: s.min() + s.max(), axis='index')

# In[10]:

cluster_count = 2
apply_rows = [1, 11, 2, 12, 8, 16]
apply_columns = {'x': 8, 'y': 20}
apply_type = 'Series'
