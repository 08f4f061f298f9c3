x <- c(2.31, 4.72, 1.15, 3.86, 5.94, 2.77, 9.48, 3.09, 4.41, 0.63, 6.52, 3.58)
y <- c(3.9, 4.4, 2.8, 5.1, 6.6, 4.9, 7.2, 3.3, 6.1, 2.6, 5.6, 5.3)
tied <- c(4, 2, 2, 7, 4, 1, 8, 4, 3, 2, 5, 4)
hit <- c(0, 1, 0, 0, 1, 1, 1, 0, 0, 0, 1, 1)
guess <- c(0, 1, 0, 1, 1, 0, 1, 1, 1, 0, 1, 1)
gaps <- replace(y^2, 5, NA)
m <- unname(cbind(x, y, tied))
counts <- matrix(c(12, 5, 9, 16), 2)
d <- data.frame(x, y, hit, g = strsplit("aabcbacbcbca", "")[[1]])
case_1 <- sd(x)
case_2 <- mad(x)
case_3 <- e1071::skewness(x)
case_4 <- e1071::kurtosis(x)
case_5 <- e1071::skewness(x)
case_6 <- e1071::kurtosis(x, type = 1)
case_7 <- scale(x)
case_8 <- scale(m)
case_9 <- scale(m[1:3, ], colMeans(m), apply(m, 2, sd))
case_10 <- quantile(x, 0.3, type = 6)
case_11 <- quantile(x, 0.25, type = 2)
case_12 <- IQR(x, type = 6)
case_13 <- fivenum(x)
case_14 <- mean(x, trim = 0.1)
case_15 <- rank(tied, ties.method = "min")
case_16 <- rank(tied, ties.method = "first")
case_17 <- rank(gaps)
case_18 <- iris$Petal.Length[order(iris$Sepal.Width)]
case_19 <- round(2.675, 2)
case_20 <- mean(gaps, na.rm = TRUE)
case_21 <- median(gaps, na.rm = TRUE)
case_22 <- sum(gaps, na.rm = TRUE)
case_23 <- min(gaps, na.rm = TRUE)
case_24 <- max(gaps, na.rm = TRUE)
case_25 <- sd(gaps, na.rm = TRUE)
case_26 <- var(gaps, na.rm = TRUE)
case_27 <- quantile(gaps, 0.3, na.rm = TRUE)
case_28 <- quantile(gaps, 0.3, na.rm = TRUE)
case_29 <- cumsum(gaps)
case_30 <- t.test(gaps, mu = 1)$p.value
case_31 <- cor(data.frame(x, y, gaps), use = "complete.obs")
case_32 <- cor(x, y, method = "spearman")
case_33 <- cov(m)
case_34 <- cor(m)
case_35 <- cut(tied, c(0, 2, 4, 9), right = FALSE)
case_36 <- cut(tied, c(0, 2, 4, 9), labels = FALSE)
case_37 <- findInterval(tied, c(0, 2, 4))
case_38 <- hist(tied, c(0, 2, 4, 9), plot = FALSE)$counts
case_39 <- as.vector(table(tied))
case_40 <- sum(table(gaps, useNA = "ifany"))
case_41 <- unique(tied)
case_42 <- merge(data.frame(k = c(3, 1, 2), a = x[1:3]), data.frame(k = 1:3))$a / 1:3
case_43 <- read.csv(text = "dose\nNone\nLow")$dose
case_44 <- seq(0, 1, by = 0.25)
case_45 <- diff(x)
case_46 <- as.vector(stats::filter(x, rep(1 / 3, 3)))
case_47 <- matrix(x, 3)
case_48 <- as.vector(m)
case_49 <- chol(crossprod(m))
case_50 <- eigen(crossprod(m))$values
case_51 <- eigen(crossprod(m))$values
case_52 <- MASS::ginv(diag(c(4e9, 2)))
case_53 <- norm(m)
case_54 <- approx(1:12, x, c(0.5, 2.5))$y
case_55 <- lowess(iris$Sepal.Length^3, iris$Sepal.Width, f = 0.5)$y
case_56 <- as.vector(pacf(x, 3, plot = FALSE)$acf)
case_57 <- t.test(x, y)$p.value
case_58 <- t.test(x, y)$p.value
case_59 <- t.test(x, y, paired = TRUE)$p.value
case_60 <- t.test(x, mu = 2, alternative = "greater")$p.value
case_61 <- t.test(x, conf.level = 0.9)$conf.int[1]
case_62 <- wilcox.test(round(iris[, 1] * 10) - 58)$p.value
case_63 <- wilcox.test(x - 4, exact = FALSE)$p.value
case_64 <- wilcox.test(x - 2)$statistic
case_65 <- wilcox.test(x, y)$p.value
case_66 <- wilcox.test(tied, y, correct = FALSE, exact = FALSE)$p.value
case_67 <- wilcox.test(tied, y, exact = FALSE)$p.value
case_68 <- chisq.test(counts, correct = FALSE)$p.value
case_69 <- fisher.test(counts)$estimate
case_70 <- mcnemar.test(counts)$p.value
case_71 <- prop.test(c(15, 25), c(50, 50))$p.value
case_72 <- prop.test(15, 50, 0.4, correct = FALSE)$p.value
case_73 <- binom.test(15, 50)$conf.int
case_74 <- prop.test(15, 50)$conf.int
case_75 <- cor.test(x, y, method = "kendall", exact = FALSE)$p.value
case_76 <- oneway.test(c(x, y) ~ rep(1:2, each = 12))$p.value
case_77 <- car::leveneTest(c(x, y), gl(2, 12), center = mean)[1, 3]
case_78 <- p.adjust(x / 50)
case_79 <- ks.test(x - 3, "pnorm", exact = FALSE)$p.value
case_80 <- unname(coef(lm(y ~ x, d)))
case_81 <- unname(coef(glm(hit ~ x, binomial, d))[2])
case_82 <- unname(coef(glm(tied ~ x, poisson))[2])
case_83 <- unname(coef(lm(y ~ x, d)))
case_84 <- anova(lm(y ~ g + x, d))[1, "F value"]
case_85 <- car::Anova(lm(y ~ g + x, d))[1, "F value"]
case_86 <- AIC(lm(y ~ x, d))
case_87 <- BIC(lm(y ~ x, d))
case_88 <- unname(residuals(glm(hit ~ x, binomial, d)))
case_89 <- unname(rstandard(lm(y ~ x, d)))
case_90 <- unname(predict(glm(hit ~ x, binomial, d)))
case_91 <- unname(fitted(glm(hit ~ x, binomial, d)))
case_92 <- summary(glm(tied ~ x, quasipoisson))$coefficients[2, 2]
case_93 <- unname(confint(lm(y ~ x, d), level = 0.9))
case_94 <- unname(model.matrix(~g, d)[, -1])
case_95 <- unname(coef(lm(y ~ ordered(g), d)))
case_96 <- unname(coef(lm(y ~ g, d, contrasts = list(g = contr.sum))))
case_97 <- unname(coef(lm(y ~ x + I(x^2), d)))
case_98 <- prcomp(m, scale. = TRUE)$sdev^2
case_99 <- abs(unname(prcomp(m)$rotation))
case_100 <- prcomp(m)$sdev
case_101 <- unname(princomp(m)$sdev^2)
case_102 <- as.vector(dist(m, "manhattan"))
case_103 <- mahalanobis(m[1, ], m[2, ], cov(m))
case_104 <- hclust(dist(m))$height
case_105 <- hclust(dist(m))$height
case_106 <- cutree(hclust(dist(m)), 3)
case_107 <- {set.seed(1); kmeans(iris[, 1:4], 3, nstart = 25)$tot.withinss}
case_108 <- unname(predict(MASS::lda(iris[16:150, 1:2], iris$Species[16:150]))$posterior)
case_109 <- unname(predict(MASS::qda(iris[16:150, 1:2], iris$Species[16:150]))$posterior)
case_110 <- unname(predict(e1071::naiveBayes(iris[16:150, 1:2], iris$Species[16:150]), iris[16:150, 1:2], type = "raw"))
case_111 <- as.character(class::knn(m, m, d$g))
case_112 <- table(guess, d$hit)
case_113 <- caret::sensitivity(factor(guess), factor(d$hit))
case_114 <- as.numeric(pROC::auc(d$hit, -x, quiet = TRUE))
case_115 <- caret::RMSE(x, y)
case_116 <- caret::R2(x, y)
case_117 <- {set.seed(7); runif(2)}
case_118 <- {set.seed(7); rnorm(2)}
case_119 <- {set.seed(1); rnorm(2)}
case_120 <- {set.seed(1); rnorm(3, 5, 2)}
case_121 <- {set.seed(1); matrix(rnorm(6), 3)}
case_122 <- {set.seed(1); runif(3, 1, 2)}
case_123 <- {set.seed(1); runif(1)}
case_124 <- {set.seed(1); rbinom(9, 20, 0.3)}
case_125 <- {set.seed(1); rexp(3, 0.5)}
case_126 <- {set.seed(1); rgamma(3, 2, scale = 4)}
case_127 <- {set.seed(1); rchisq(3, 4)}
case_128 <- {set.seed(1); rt(3, 4)}
case_129 <- {set.seed(1); sample(x, 5, replace = TRUE)}
case_130 <- {set.seed(1); x[sample(12)]}
case_131 <- {set.seed(1); sample(1:6, 9, replace = TRUE)}
case_132 <- {set.seed(1); MASS::mvrnorm(3, c(0, 1), counts + t(counts))}
case_133 <- {set.seed(3); x[sample(12, 4)]}
case_134 <- {set.seed(3); x[-sample(12, 9)]}
case_135 <- {set.seed(3); x[caret::createDataPartition(d$g, p = 0.5)[[1]]]}
