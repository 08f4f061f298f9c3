# Can a penguin's species be told from four measurements?
library(MASS)

penguins <- read.csv("penguins.csv")
measured <- na.omit(penguins[c("species", "bill_len", "bill_dep", "flipper_len", "body_mass")])

set.seed(1)
train <- sample(nrow(measured), 240)
fit <- lda(species ~ ., data = measured[train, ])
prediction <- predict(fit, measured[-train, ])
accuracy <- mean(prediction$class == measured$species[-train])
