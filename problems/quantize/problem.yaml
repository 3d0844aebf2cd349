kind: code
title: A photograph in k colours
order: 50
points: 6
prompt: |
  Write `quantize(image, k, seed, max_iter)`. `image` has shape (height, width, 3), and holds red, green
  and blue as floats from 0 to 1. Treat each pixel as a point, and run your `kmeans` for at most
  `max_iter` passes from these centres:

      np.random.seed(seed)
      centers = np.random.uniform(0, 1, (k, 3))

  Return a float image of the same shape, with each pixel replaced by its centre. Use the centres and
  labels just as `kmeans` returns them. One hidden case is a photograph of 273,280 pixels.
  Do not use a library's k-means.
call: quantize(image, k, seed, max_iter)
forbid:
  - sklearn.cluster.KMeans
  - sklearn.cluster.MiniBatchKMeans
  - sklearn.cluster.BisectingKMeans
  - scipy.cluster.vq.kmeans
  - scipy.cluster.vq.kmeans2

cases:
  - name: six pixels
    given: |
      image = np.array([[[0.9, 0.8, 0.1], [0.1, 0.1, 0.2], [0.7, 0.9, 0.0]],
                        [[0.0, 0.2, 0.3], [0.8, 0.7, 0.2], [0.2, 0.0, 0.7]]])
      k, seed, max_iter = 2, 1, 10
    expect: np.array([[0.8, 0.8, 0.1], [0.1, 0.1, 0.4]])[[[0, 1, 0], [1, 0, 1]]]
  - name: a thumbnail
    given: |
      from sklearn.datasets import load_sample_image
      image = load_sample_image("china.jpg")[::20, ::20] / 255
      k, seed, max_iter = 4, 1, 3
  - name: run to the end
    given: |
      from sklearn.datasets import load_sample_image
      image = load_sample_image("china.jpg")[::13, ::13] / 255
      k, seed, max_iter = 4, 0, 100
    hidden: true
  - name: stopped by max_iter
    given: |
      k, seed, max_iter = int(rng.integers(3, 9)), int(rng.integers(1000)), int(rng.integers(1, 3))
      image = random_image(rng, 12, 12, k, seed, max_iter)
    repeat: 4
    hidden: true
  - name: a seed of zero
    given: |
      k, seed, max_iter = 4, 0, 1
      image = random_image(rng, 8, 5, k, seed, max_iter)
    hidden: true
  - name: one colour
    given: |
      k, seed, max_iter = 1, 7, 1
      image = random_image(rng, 3, 3, k, seed, max_iter)
    hidden: true
  - name: one row
    given: |
      k, seed, max_iter = 2, 5, 10
      image = random_image(rng, 1, 9, k, seed, max_iter)
    hidden: true
  - name: the whole photograph
    limits: {cpu_seconds: 60}  # so that plain Python loops get through it
    given: |
      from sklearn.datasets import load_sample_image
      image = load_sample_image("china.jpg") / 255
      k, max_iter = 3, 2
      seed = next(seed for seed in range(1, 100) if is_clear(image, k, seed, max_iter))
    hidden: true

mistakes:
  - hint: Your starting centres differ. Call np.random.seed(seed), and then draw them once, with shape (k, 3).
    code:
      - |
        def starting_centers(k, seed):
            return np.random.uniform(0, 1, (k, 3))
      - |
        def starting_centers(k, seed):
            return np.random.default_rng(seed).uniform(0, 1, (k, 3))
  - hint: Your seed is always the same. Use the one that is passed in.
    code:
      - |
        def starting_centers(k, seed):
            return np.random.RandomState(0).uniform(0, 1, (k, 3))
      - |
        def starting_centers(k, seed):
            return np.random.RandomState(1).uniform(0, 1, (k, 3))
  - hint: Use the labels that kmeans returns. Assigning the pixels again is the start of another pass.
    code: |
      right = cluster
      def cluster(pixels, centers, max_iter):
          centers, _ = right(pixels, centers, max_iter)
          return centers, distances(pixels, centers).argmin(axis=1)
  - hint: Your k-means runs on past max_iter. Pass that argument along.
    code: |
      right = cluster
      def cluster(pixels, centers, max_iter):
          return right(pixels, centers, 100)
  - hint: Your colours are the starting centres. Use the centres that kmeans returns.
    code: |
      right = cluster
      def cluster(pixels, centers, max_iter):
          return centers, right(pixels, centers, max_iter)[1]
  - hint: That is a list of pixels. Reshape it to the shape of the image.
    code: |
      right = quantize
      def quantize(image, k, seed, max_iter):
          return right(image, k, seed, max_iter).reshape(-1, 3)
  - hint: The image is already scaled from 0 to 1, and so is the result. Do not multiply or divide by 255.
    code:
      - |
        right = quantize
        def quantize(image, k, seed, max_iter):
            return (right(image, k, seed, max_iter) * 255).astype(np.uint8)
      - |
        right = quantize
        def quantize(image, k, seed, max_iter):
            return right(image / 255, k, seed, max_iter)

alternatives:
  - |
    def starting_centers(k, seed):
        return np.random.RandomState(seed).rand(k, 3)
    def distances(pixels, centers):
        return (centers**2).sum(axis=1) - 2 * pixels @ centers.T
  - |
    right = quantize
    def quantize(image, k, seed, max_iter):
        image[:] = right(image, k, seed, max_iter)
        return image
