# A guided pandas notebook. Most answers are variables, and the data in data/ is made up.
title: Bike hire
seed: example
