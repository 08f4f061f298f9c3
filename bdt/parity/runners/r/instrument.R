# Rewrites a script's statements so that they tell the tracer what they do. Their values stay as they are.

PRINTERS <- c("cat", "message", "print", "writeLines")
JOINERS <- c("cat", "message", "paste", "paste0", "sprintf")
FORMATTERS <- c(
  PRINTERS, JOINERS, "round", "signif", "format", "formatC", "prettyNum", "noquote", "toString",
  "kable", "pander", "gt", "flextable", "datatable", "kable_styling"
)
# A look at the data or at the session is no result.
GLIMPSES <- c(
  "head", "tail", "str", "glimpse", "strrep", "rep", "getwd", "ls", "search", "dev.off", "date", "Sys.Date",
  "packageVersion", "sessionInfo", "session_info", "capture.output", "require", "requireNamespace", "gc"
)
SELECTORS <- c("[", "[[", "$", "names", "colnames", "rownames", "levels")

# Statements run one by one in a block or a branch, and in main. `place` has the lines and the text.
instrumented <- function(code, place, is_last, mains, tests = NULL) {
  head <- head_of(code)
  inner <- function(part, is_last, tests) instrumented(part, place, is_last, mains, tests)
  if (head == "{" && length(code) > 1 && !is.null(references <- attr(code, "srcref"))) {
    matters <- vapply(as.list(code)[-1], makes_something, NA)
    for (at in seq_along(code)[-1]) {
      code[[at]] <- instrumented(
        code[[at]], place_of(references[[at]]), is_last && !any(matters[-seq_len(at - 1)]), mains, tests
      )
    }
    attr(code, "srcref") <- NULL
    return(code)
  }
  if (head == "if" && head_of(code[[3]]) == "{") {
    test <- code[[2]]
    for (at in seq_along(code)[-(1:2)]) code[[at]] <- inner(code[[at]], is_last, c(tests, reads_of(test)))
    return(marked(code, test, place, is_last, tests))
  }
  if (head %in% WRAPPERS && length(code) > 1 && head_of(code[[2]]) != "" && unnamed(code, 2, "expr")) {
    unmade <- writes_of(code[[2]])$bound
    runs_main <- any(mains %in% all.names(code[[2]]))
    code[[2]] <- inner(code[[2]], is_last, tests)
    if (head %in% c("try", "tryCatch")) {
      code[[2]] <- call("withCallingHandlers", code[[2]], error = function(error) caught(error, unmade, runs_main))
    }
    return(code)
  }
  original <- code
  if (defines_function(code) && target_of(code) %in% mains) {
    code[[3]][[3]] <- inner(code[[3]][[3]], TRUE, NULL)
  } else {
    code <- with_printing(with_terms(code), place, writes_of(code)$counters, is_repeated = FALSE)
  }
  marked(code, original, place, is_last && !head %in% c("for", "while", "repeat"), tests)
}

marked <- function(code, original, place, is_last, tests) {
  step <- c(place, writes_of(original), list(
    statement = original, reads = c(tests, reads_of(original)), is_last = is_last
  ))
  call("{", as.call(list(function() enter(step, parent.frame()))), code)
}

place_of <- function(reference) {
  list(line = reference[1] + state$first_line - 1L, code = paste(as.character(reference), collapse = "\n"))
}

makes_something <- function(code) !defines_function(code) && !head_of(code) %in% c("quit", "q", "stop")

unnamed <- function(code, at, ...) is.null(names(code)) || names(code)[at] %in% c("", ...)

# Every call that prints passes its values through the tracer, before they are formatted.
with_printing <- function(code, place, counters, is_repeated) {
  head <- head_of(code)
  if (!is.call(code) || head %in% c("quote", "bquote", "expression", "substitute", "~")) return(code)
  if (head %in% PRINTERS || (!is_repeated && is_formatted(code))) return(shown(code, place, counters, is_repeated))
  if (!is_repeated && !head %in% c("for", "while", "repeat", "function", "if", "{")) is_repeated <- TRUE
  references <- if (head == "{") attr(code, "srcref")
  for (at in Filter(function(at) is.call(code[[at]]), places_in(code))) {
    own <- if (is.null(references)) place else place_of(references[[at]])
    code[[at]] <- with_printing(code[[at]], own, union(counters, if (head == "for") as.character(code[[2]])), TRUE)
  }
  code
}

is_formatted <- function(code) head_of(if (head_of(code) == "%>%") code[[3]] else code) %in% FORMATTERS

shown <- function(code, place, counters, is_repeated) {
  head <- head_of(code)
  inner <- function(part) shown(part, place, counters, is_repeated)
  if (is_formatted(code)) {
    places <- Filter(function(at) unnamed(code, at, "x"), places_in(code))
    places <- if (head %in% JOINERS) places else places[seq_len(min(1, length(places)))]
    for (at in places) code[at] <- list(inner(code[[at]]))
    return(code)
  }
  is_plain <- !is.language(code) || (is.name(code) && grepl("^\\.\\.", as.character(code)))
  if (is_plain || is_glimpse(code) || all(all.vars(code) %in% counters) && length(all.vars(code))) return(code)
  site <- site_of(code, place, is_repeated)
  as.call(list(function(value) printed(site, value), with_terms(code)))
}

is_glimpse <- function(code) head_of(if (head_of(code) == "%>%") code[[3]] else code) %in% GLIMPSES

site_of <- function(code, place, is_repeated) {
  inner <- code
  while (head_of(inner) %in% SELECTORS && length(inner) > 1) inner <- inner[[2]]
  state$sites <- state$sites + 1L
  c(place, list(
    key = as.character(state$sites), reads = reads_of(code),
    variable = if (is.name(code) && !is_repeated) as.character(code),
    is_selection = is.call(code) && is.name(inner)
  ))
}

SUMS <- c("mean", "colMeans", "rowMeans", "sum", "colSums", "rowSums", "weighted.mean", "summary")
APPLIERS <- c("apply", "sapply", "lapply", "vapply", "tapply")
PRODUCTS <- c("%*%", "crossprod", "tcrossprod", "cov", "var", "cor")

# A sum that should be zero is all rounding, and only its terms can say how much of that to expect.
with_terms <- function(code) {
  head <- head_of(code)
  if (is_assignment(code) || (head %in% c("(", "abs", "max", "unname", "as.numeric", "t") && length(code) == 2)) {
    if (is.call(code[[length(code)]])) code[[length(code)]] <- with_terms(code[[length(code)]])
    return(code)
  }
  is_sum <- head %in% SUMS || (head %in% APPLIERS && any(c("mean", "sum") %in% all.vars(code)))
  is_difference <- head == "-" && length(code) == 3 && is.language(code[[2]]) && is.language(code[[3]])
  places <- if (is_difference) 2 else if (head == "%*%") 2:3 else if (is_sum || head %in% PRODUCTS) 2
  for (at in intersect(places, places_in(code))) {
    if (unnamed(code, at)) code[[at]] <- as.call(list(function(value) term(head, value), code[[at]]))
  }
  code
}

size_of_terms <- function(operation, operands) {
  size <- function(operand) {
    if (is.data.frame(operand)) operand <- as.matrix(operand)
    if (!is.numeric(operand) || !length(operand) || isS4(operand)) return(0)
    if (operation == "-") return(stats::median(abs(as.vector(operand)), na.rm = TRUE))
    ends <- suppressWarnings(apply(as.matrix(operand), 2, range, finite = TRUE))
    # Only terms of both signs cancel. The smallest column counts, so that none is forgiven another's rounding.
    if (all(ends[1, ] < 0 & ends[2, ] > 0)) min(pmax(-ends[1, ], ends[2, ])) else 0
  }
  sizes <- vapply(operands, size, 0)
  if (operation == "cor") return(1)
  if (operation %in% PRODUCTS) return(sizes[1] * sizes[length(sizes)])
  sizes[1] * if (grepl("[sS]um(s|$)", operation)) sqrt(NROW(operands[[1]])) else 1
}
