import pandas as pd

import bdt

penguins = pd.read_csv("penguins.csv")
measured = penguins.dropna()[["species", "bill_len", "bill_dep", "flipper_len", "body_mass"]]

rng = bdt.RRandom(1)
train = rng.sample(range(len(measured)), 240)
held_out = measured.drop(measured.index[train])
fit = bdt.lda("species ~ .", data=measured.iloc[train])
prediction = fit.predict(held_out)
accuracy = (prediction.labels == held_out["species"]).mean()
