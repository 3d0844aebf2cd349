kind: code
title: Show the recoloured image
order: 90
points: 3
prompt: |
  Write `plot_clusters(centers, labels, img_shape)`, which shows one image with matplotlib, each pixel in
  the colour of its centre. `centers` has shape (k, 3), with floats from 0 to 1. `labels` has one entry for
  each pixel, row by row from the top. `img_shape` is (height, width, 3). You need not return anything.
call: plot_clusters(centers, labels, img_shape)
compare: plot

cases:
  - name: six pixels
    given: |
      centers = np.array([[0.9, 0.2, 0.1], [0.1, 0.3, 0.8], [0.9, 0.8, 0.2]])
      labels = np.array([0, 0, 1, 2, 1, 1])
      img_shape = (2, 3, 3)
  - name: a square image
    given: centers, labels, img_shape = random_input(rng, 6, 6, k=7)
    hidden: true
  - name: a tall image in one colour
    given: centers, labels, img_shape = random_input(rng, 5, 1, k=1)
    hidden: true

mistakes:
  - hint: You show the labels, in matplotlib's own colours. `centers[labels]` gives each pixel its centre's.
    code: |
      def plot_clusters(centers, labels, img_shape):
          plt.imshow(labels.reshape(img_shape[:2]))
  - hint: Your pixels are laid out in the wrong direction. The height comes first, and labels go row by row.
    code:
      - |
        def plot_clusters(centers, labels, img_shape):
            plt.imshow(centers[labels].reshape(img_shape[1], img_shape[0], 3))
      - |
        def plot_clusters(centers, labels, img_shape):
            plt.imshow(centers[labels].reshape(img_shape, order="F"))
  - hint: Floats from 0 to 1 suit imshow as they are. Scaled by 255 or cut to integers, they lose their colour.
    code:
      - |
        def plot_clusters(centers, labels, img_shape):
            plt.imshow(centers[labels].reshape(img_shape) * 255)
      - |
        def plot_clusters(centers, labels, img_shape):
            plt.imshow(centers[labels].reshape(img_shape).astype(int))
  - hint: Building the image is half of the job. Hand it to plt.imshow.
    code: |
      def plot_clusters(centers, labels, img_shape):
          return centers[labels].reshape(img_shape)

alternatives:
  - |
    def plot_clusters(centers, labels, img_shape):
        figure, axes = plt.subplots(figsize=(4, 4))
        axes.imshow((centers[labels] * 255).astype("uint8").reshape(img_shape))
        axes.set_title(f"{len(centers)} colours")
        axes.axis("off")
        return figure
