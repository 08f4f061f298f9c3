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
case_15 <- rank(gaps)
case_16 <- iris$Petal.Length[order(iris$Sepal.Width)]
case_17 <- round(2.675, 2)
case_18 <- mean(gaps, na.rm = TRUE)
case_19 <- median(gaps, na.rm = TRUE)
case_20 <- sum(gaps, na.rm = TRUE)
case_21 <- min(gaps, na.rm = TRUE)
case_22 <- max(gaps, na.rm = TRUE)
case_23 <- sd(gaps, na.rm = TRUE)
case_24 <- var(gaps, na.rm = TRUE)
case_25 <- quantile(gaps, 0.3, na.rm = TRUE)
case_26 <- quantile(gaps, 0.3, na.rm = TRUE)
case_27 <- cumsum(gaps)
case_28 <- t.test(gaps, mu = 1)$p.value
case_29 <- cor(data.frame(x, y, gaps), use = "complete.obs")
case_30 <- cov(m)
case_31 <- cor(m)
case_32 <- cut(tied, c(0, 2, 4, 9), labels = FALSE)
case_33 <- findInterval(tied, c(0, 2, 4))
case_34 <- hist(tied, c(0, 2, 4, 9), plot = FALSE)$counts
case_35 <- as.vector(table(tied))
case_36 <- sum(table(gaps, useNA = "ifany"))
case_37 <- length(which(gaps != 1))
case_38 <- nrow(subset(data.frame(v = gaps), v != 1))
case_39 <- nrow(dplyr::count(data.frame(v = gaps), v))
case_40 <- unique(tied)
case_41 <- merge(data.frame(k = c(3, 1, 2), a = x[1:3]), data.frame(k = 1:3))$a / 1:3
case_42 <- read.csv(text = "dose\nNone\nLow")$dose
case_43 <- seq(0, 1, by = 0.25)
case_44 <- diff(x)
case_45 <- as.vector(stats::filter(x, rep(1 / 3, 3)))
case_46 <- matrix(x, 3)
case_47 <- as.vector(m)
case_48 <- chol(crossprod(m))
case_49 <- eigen(crossprod(m))$values
case_50 <- eigen(crossprod(m))$values
case_51 <- MASS::ginv(diag(c(4e9, 2)))
case_52 <- norm(m)
case_53 <- approx(1:12, x, c(0.5, 2.5))$y
case_54 <- lowess(iris$Sepal.Length^3, iris$Sepal.Width, f = 0.5)$y
case_55 <- as.vector(pacf(x, 3, plot = FALSE)$acf)
case_56 <- t.test(x, y)$p.value
case_57 <- t.test(x, y)$p.value
case_58 <- t.test(x, y, paired = TRUE)$p.value
case_59 <- t.test(x, conf.level = 0.9)$conf.int[1]
case_60 <- wilcox.test(round(iris[, 1] * 10) - 58)$p.value
case_61 <- wilcox.test(x - 4, exact = FALSE)$p.value
case_62 <- wilcox.test(x - 2)$statistic
case_63 <- wilcox.test(x, y)$p.value
case_64 <- wilcox.test(tied, y, exact = FALSE)$p.value
case_65 <- wilcox.test(x, y)$p.value
case_66 <- fisher.test(counts)$estimate
case_67 <- mcnemar.test(counts)$p.value
case_68 <- prop.test(c(15, 25), c(50, 50))$p.value
case_69 <- prop.test(15, 50, 0.4, correct = FALSE)$p.value
case_70 <- binom.test(15, 50)$conf.int
case_71 <- prop.test(15, 50)$conf.int
case_72 <- cor.test(x, y, method = "kendall", exact = FALSE)$p.value
case_73 <- oneway.test(c(x, y) ~ rep(1:2, each = 12))$p.value
case_74 <- p.adjust(x / 50)
case_75 <- ks.test(x - 3, "pnorm", exact = FALSE)$p.value
case_76 <- unname(coef(lm(y ~ x, d)))
case_77 <- unname(coef(glm(hit ~ x, binomial, d))[2])
case_78 <- unname(coef(glm(tied ~ x, poisson))[2])
case_79 <- unname(coef(survival::coxph(survival::Surv(tied) ~ x)))
case_80 <- unname(coef(lm(y ~ x, d)))
case_81 <- anova(lm(y ~ g + x, d))[1, "F value"]
case_82 <- car::Anova(lm(y ~ g + x, d))[1, "F value"]
case_83 <- AIC(lm(y ~ x, d))
case_84 <- BIC(lm(y ~ x, d))
case_85 <- unname(residuals(glm(hit ~ x, binomial, d)))
case_86 <- unname(rstandard(lm(y ~ x, d)))
case_87 <- unname(predict(glm(hit ~ x, binomial, d)))
case_88 <- unname(fitted(glm(hit ~ x, binomial, d)))
case_89 <- summary(glm(tied ~ x, quasipoisson))$coefficients[2, 2]
case_90 <- unname(confint(lm(y ~ x, d), level = 0.9))
case_91 <- unname(model.matrix(~g, d)[, -1])
case_92 <- unname(coef(lm(y ~ ordered(g), d)))
case_93 <- unname(coef(lm(y ~ g, d, contrasts = list(g = contr.sum))))
case_94 <- unname(coef(lm(y ~ x + I(x^2), d)))
case_95 <- prcomp(m, scale. = TRUE)$sdev^2
case_96 <- abs(unname(prcomp(m)$rotation))
case_97 <- prcomp(m)$sdev
case_98 <- unname(princomp(m)$sdev^2)
case_99 <- as.vector(dist(m, "manhattan"))
case_100 <- mahalanobis(m[1, ], m[2, ], cov(m))
case_101 <- hclust(dist(m))$height
case_102 <- hclust(as.dist(1 - cor(m)), "single")$height
case_103 <- hclust(dist(m))$height
case_104 <- cutree(hclust(dist(m)), 3)
case_105 <- {set.seed(1); kmeans(iris[, 1:4], 3, nstart = 25)$tot.withinss}
case_106 <- unname(predict(MASS::lda(iris[16:150, 1:2], iris$Species[16:150]))$posterior)
case_107 <- unname(predict(MASS::qda(iris[16:150, 1:2], iris$Species[16:150]))$posterior)
case_108 <- unname(predict(e1071::naiveBayes(iris[16:150, 1:2], iris$Species[16:150]), iris[16:150, 1:2], type = "raw"))
case_109 <- as.character(class::knn(m, m, d$g))
case_110 <- table(guess, d$hit)
case_111 <- caret::sensitivity(factor(guess), factor(d$hit))
case_112 <- as.numeric(pROC::auc(d$hit, -x, quiet = TRUE))
case_113 <- caret::RMSE(x, y)
case_114 <- caret::R2(x, y)
case_115 <- dgamma(x, 3, 2)
case_116 <- pexp(x, 0.4)
case_117 <- punif(x, 2, 7)
case_118 <- pweibull(x, 1.5, 4)
case_119 <- plnorm(x, 1.2, 0.5)
case_120 <- dgeom(tied, 0.3)
case_121 <- phyper(tied, 30, 12, 9)
case_122 <- {set.seed(7); runif(2)}
case_123 <- {set.seed(7); rnorm(2)}
case_124 <- {set.seed(1); rnorm(2)}
case_125 <- {set.seed(1); rnorm(3, 5, 2)}
case_126 <- {set.seed(1); matrix(rnorm(6), 3)}
case_127 <- {set.seed(1); runif(3, 1, 2)}
case_128 <- {set.seed(1); rlnorm(3, 2, 0.4)}
case_129 <- {set.seed(1); rbeta(3, 2, 5)}
case_130 <- {set.seed(1); rpois(9, 20)}
case_131 <- {set.seed(1); runif(1)}
case_132 <- {set.seed(1); rbinom(9, 20, 0.3)}
case_133 <- {set.seed(1); rexp(3, 0.5)}
case_134 <- {set.seed(1); rgamma(3, 2, scale = 4)}
case_135 <- {set.seed(1); rchisq(3, 4)}
case_136 <- {set.seed(1); rt(3, 4)}
case_137 <- {set.seed(1); sample(x, 5, replace = TRUE)}
case_138 <- {set.seed(1); x[sample(12)]}
case_139 <- {set.seed(1); sample(1:6, 9, replace = TRUE)}
case_140 <- {set.seed(1); MASS::mvrnorm(3, c(0, 1), counts + t(counts))}
case_141 <- {set.seed(3); x[sample(12, 4)]}
case_142 <- {set.seed(3); x[-sample(12, 9)]}
case_143 <- {set.seed(3); x[caret::createDataPartition(d$g, p = 0.5)[[1]]]}
