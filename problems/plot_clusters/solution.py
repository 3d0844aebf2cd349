import matplotlib.pyplot as plt


def plot_clusters(centers, labels, img_shape):
    plt.imshow(centers[labels].reshape(img_shape))
    plt.show()


def random_input(rng, height, width, k):
    labels = rng.permutation([*range(k), *rng.integers(k, size=height * width - k)])
    return rng.uniform(0.1, 0.9, (k, 3)), labels, (height, width, 3)
