# The decision-theory article by another route than ours: distances in place of (W, w, w0), a root
# finder in place of the quadratic formula, and `integrate` along real axes in place of a complex path.

# `covariance` is one variance, one matrix, or an array whose first index is the class.
gaussian_classes <- function(means, covariance, priors) {
  d <- ncol(means)
  lapply(seq_along(priors), function(k) {
    own <- switch(length(dim(covariance)) + 1, diag(covariance, d), NULL, covariance, covariance[k, , ])
    list(mean = means[k, ], covariance = matrix(own, d), prior = priors[k])
  })
}

discriminant <- function(class, points) {
  log(class$prior) - (mahalanobis(points, class$mean, class$covariance) + log(det(class$covariance))) / 2
}

lead <- function(classes, points) discriminant(classes[[1]], points) - discriminant(classes[[2]], points)

# Every t in [-reach, reach] for which start + t * direction is on the boundary.
crossings <- function(classes, start, direction, reach) {
  along <- function(t) lead(classes, sweep(outer(t, direction), 2, start, "+"))
  grid <- seq(-reach, reach, length.out = 2000)
  brackets <- which(diff(sign(along(grid))) != 0)
  vapply(brackets, function(at) uniroot(along, grid[at + 0:1], tol = 1e-16)$root, 0)
}

piecewise <- function(f, edges) {
  sum(mapply(function(from, to) integrate(f, from, to, rel.tol = 1e-11, abs.tol = 1e-12)$value, head(edges, -1), edges[-1]))
}

# In a class's own standardised coordinates z, its lead over the other is z'Az + b'z + c. Differences
# of a quadratic are exact, so A, b and c can be read from its values.
standardised_lead <- function(classes, k) {
  own <- classes[[k]]
  unit <- diag(length(own$mean))
  at <- function(z) c(1, -1)[k] * lead(classes, own$mean + drop(z %*% chol(own$covariance)))
  mixed <- function(i, j) (at(unit[i, ] + unit[j, ]) - at(unit[i, ]) - at(unit[j, ]) + at(0 * unit[i, ])) / 2
  axes <- eigen(outer(seq_len(nrow(unit)), seq_len(nrow(unit)), Vectorize(mixed)), symmetric = TRUE)
  slopes <- apply(axes$vectors, 2, function(axis) (at(axis) - at(-axis)) / 2)
  list(a = axes$values, b = slopes, c = at(0 * unit[1, ]))
}

# The chance that a z^2 + b z + level is negative, for a standard normal z.
negative_on_a_line <- function(a, b, level) {
  if (abs(a) < 1e-12) return(pnorm(-level / abs(b)))
  root <- sqrt(pmax(b^2 - 4 * a * level, 0))
  between <- abs(pnorm((root - b) / (2 * a)) - pnorm((-root - b) / (2 * a)))
  if (a > 0) between else 1 - between
}

negative_in_a_plane <- function(q) {
  inner <- which.max(abs(q$a) + abs(q$b))
  across <- function(z) dnorm(z) * negative_on_a_line(q$a[inner], q$b[inner], q$c + q$a[-inner] * z^2 + q$b[-inner] * z)
  piecewise(across, seq(-9, 9, by = 0.25))
}

# Gil-Pelaez's inversion of the characteristic function, which decays fast enough from three dimensions on.
negative_in_space <- function(q) {
  integrand <- function(t) {
    damping <- 1 - 2i * outer(t, q$a)
    Im(exp(1i * t * q$c - rowSums(log(damping) + outer(t, q$b)^2 / damping) / 2)) / t
  }
  0.5 - piecewise(integrand, seq(0, 40000, by = 10)) / pi
}

# In one dimension the two densities can be integrated as they are, between the boundary points.
error_on_a_line <- function(classes) {
  joint <- function(class, x) class$prior * dnorm(x, class$mean, sqrt(drop(class$covariance)))
  lesser <- function(x) pmin(joint(classes[[1]], x), joint(classes[[2]], x))
  piecewise(lesser, c(-Inf, crossings(classes, 0, 1, 20), Inf))
}

overlap <- function(classes, s) {
  first <- classes[[1]]
  second <- classes[[2]]
  blend <- (1 - s) * first$covariance + s * second$covariance
  volumes <- det(blend) / (det(first$covariance)^(1 - s) * det(second$covariance)^s)
  first$prior^s * second$prior^(1 - s) * exp(-s * (1 - s) * mahalanobis(first$mean, second$mean, blend) / 2) / sqrt(volumes)
}

decisions <- function(classes, points, starts, direction) {
  scores <- sapply(classes, discriminant, points)
  list(
    discriminants = scores,
    posteriors = exp(scores) / rowSums(exp(scores)),
    crossings = unlist(lapply(seq_len(nrow(starts)), function(row) crossings(classes, starts[row, ], direction, 10))),
    bhattacharyya = overlap(classes, 0.5),
    chernoff = min(optimize(function(s) overlap(classes, s), c(0, 1), tol = 1e-12)$objective, sapply(classes, `[[`, "prior"))
  )
}

bayes_error <- function(classes) {
  d <- length(classes[[1]]$mean)
  if (d == 1) return(error_on_a_line(classes))
  negative <- if (d == 2) negative_in_a_plane else negative_in_space
  sum(sapply(1:2, function(k) classes[[k]]$prior * negative(standardised_lead(classes, k))))
}
