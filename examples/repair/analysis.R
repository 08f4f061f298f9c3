a <- iris$Petal.Width[iris$Species == "setosa"]
b <- iris$Petal.Width[iris$Species == "virginica"]
p <- t.test(a, b)$p.value
spread <- sd(a)
effect <- (mean(b) - mean(a)) / spread
