x <- scan("x.txt", quiet = TRUE)
centre <- mean(x)
total <- 0
for (i in seq_along(x)) total <- total + x[i]
spread <- sd(x - centre)
half <- function(value) value / 2
