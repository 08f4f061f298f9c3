"""R's building blocks, under R's names. Import them from `bdt`."""
