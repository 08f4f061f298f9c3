import numpy as np

x = np.loadtxt("x.txt")
centre = np.median(x)
total = 0
for i in range(len(x)):
    total += x[i]
spread = np.std(x - centre)
