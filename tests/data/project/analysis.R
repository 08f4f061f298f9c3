lengths <- iris$Sepal.Length
groups <- 3
keep <- lengths[lengths >= 5.8]
m <- mean(keep)
s <- sd(keep)
shifted <- keep - m
fit <- median(lengths) / 7
fit <- mean(lengths) / 7
main <- function() {
  widest <- max(iris$Sepal.Width) / 3
  cat(sprintf("Narrowest: %.2f\n", min(iris$Sepal.Width) / 7.3))
}
main()
rows <- which(lengths > 7.6)
picked <- sum(iris$Petal.Width[rows])
visits <- data.frame(id = c(2, 1, 3), weight = c(70.125, 81.25, 64.5), arm = c("a", "b", "a"))
write.csv(visits, "result.csv", row.names = FALSE)
