# A guided pandas notebook. Most answers are variables, and the data is made up.
title: Bike hire
notebook: bike_hire.ipynb
seed: example
