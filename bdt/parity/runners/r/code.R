# What can be told of a statement by reading it.

head_of <- function(code) {
  if (!is.call(code)) return("")
  called <- code[[1]]
  if (is.call(called) && identical(called[[1]], quote(`::`))) called <- called[[3]]
  if (is.name(called)) as.character(called) else ""
}

# The places of a call's arguments, without the empty one of x[, 1].
places_in <- function(code) {
  Filter(function(at) !identical(code[[at]], quote(expr = )), seq_along(code)[-1])
}

is_assignment <- function(code) head_of(code) %in% c("<-", "=", "<<-")

defines_function <- function(code) is_assignment(code) && head_of(code[[3]]) == "function"

# The x of x <- 1, of x[1] <- 1 and of names(x)[1] <- "a".
target_of <- function(code) {
  target <- code[[2]]
  while (is.call(target) && length(target) > 1) target <- target[[2]]
  if (is.call(target)) "" else as.character(target)
}

# Calls `visit` on every call in the code. It goes inside a call unless the answer is FALSE.
walk <- function(code, visit) {
  if (is.call(code) && !isFALSE(visit(code))) {
    if (is.call(code[[1]])) walk(code[[1]], visit)
    for (at in places_in(code)) walk(code[[at]], visit)
  }
}

# The names that the code may read, functions among them.
reads_of <- function(code) {
  if (!is.call(code)) return(if (is.name(code)) as.character(code))
  inner <- function(places) unlist(lapply(places, function(at) reads_of(code[[at]])))
  head <- head_of(code)
  if (head == "function") {
    defaults <- all.names(as.call(c(quote(list), as.list(code[[2]]))))
    return(setdiff(c(defaults, reads_of(code[[3]])), names(code[[2]])))
  }
  if (head %in% c("$", "@")) return(inner(2))
  if (head == "for") return(setdiff(inner(3:4), as.character(code[[2]])))
  if (head %in% c("rm", "remove")) return(NULL)
  if (is_assignment(code) && !is.call(code[[2]])) return(inner(3))
  if (head == "{") {
    read <- made <- character()
    for (at in places_in(code)) {
      read <- c(read, setdiff(reads_of(code[[at]]), made))
      if (is_assignment(code[[at]])) made <- c(made, target_of(code[[at]]))
    }
    return(unique(read))
  }
  unique(inner(c(1, places_in(code))))
}

# The names that the code binds anew, those that it only touches up, and the counters of its loops.
writes_of <- function(code) {
  found <- list(bound = character(), touched = character(), counters = character())
  add <- function(kind, names) found[[kind]] <<- union(found[[kind]], names)
  walk(code, function(call) {
    head <- head_of(call)
    if (is_assignment(call)) add(if (is.call(call[[2]])) "touched" else "bound", target_of(call))
    if (head == "for") add("counters", as.character(call[[2]]))
    if (head == "while") add("counters", while_counters(call))
    # data.table changes a table in place.
    if ((head == "[" && ":=" %in% all.names(call)) || grepl("^set([a-z]*|D[TF])$", head)) {
      add("touched", if (length(call) > 1 && is.name(call[[2]])) as.character(call[[2]]))
    }
    head != "function"
  })
  found
}

# A counter is stepped by a constant, and is all that the condition tests. A count of iterations is a result.
while_counters <- function(loop) {
  stepped <- character()
  walk(loop[[3]], function(call) {
    is_step <- is_assignment(call) && head_of(call[[3]]) %in% c("+", "-") && length(call[[3]]) == 3 &&
      identical(call[[3]][[2]], call[[2]]) && is.numeric(call[[3]][[3]])
    if (is_step) stepped <<- c(stepped, target_of(call))
    TRUE
  })
  if (head_of(loop[[2]]) %in% c("<", "<=", ">", ">=", "!=")) intersect(stepped, all.vars(loop[[2]]))
}

# Each function that is called or handed on, with the options that it is given.
calls_of <- function(code, env) {
  found <- list()
  option <- function(argument) {
    value <- if (is.name(argument)) get0(as.character(argument), env)
    if (is.atomic(value) && length(value) == 1 && is.null(attributes(value))) argument <- value
    substr(deparse(argument, nlines = 1, control = NULL), 1, 100)
  }
  walk(code, function(call) {
    head <- head_of(call)
    if (!grepl("^[[:alpha:]]|^%[%/]%$", head) || head %in% c("function", "for", "if", "while", "c")) return(TRUE)
    called <- get0(head, env, mode = "function")
    if (typeof(called) == "closure") call <- tryCatch(match.call(called, call), error = function(e) call)
    arguments <- as.list(call)[places_in(call)]
    options <- lapply(arguments[nzchar(names(arguments))], option)
    handed_on <- Filter(function(each) is.name(each) && is.function(get0(as.character(each), env)), arguments)
    for (name in c(head, vapply(handed_on, as.character, ""))) {
      found[[length(found) + 1]] <<- list(name = name, options = options)
    }
    TRUE
  })
  found
}

# Functions that hold a script's own steps: main, and any other that is called just once, as a statement
# with no arguments.
main_functions <- function(statements) {
  defined <- unlist(lapply(Filter(defines_function, statements), target_of))
  mentions <- table(unlist(lapply(statements, all.names)))
  bare <- character()
  for (statement in Filter(Negate(defines_function), statements)) {
    walk(statement, function(call) {
      if (length(call) == 1) bare <<- c(bare, head_of(call))
      head_of(call) %in% c("{", "if", "invisible", WRAPPERS)
    })
  }
  defined[defined == "main" | (defined %in% bare & mentions[defined] == 2)]
}

WRAPPERS <- c(
  "tryCatch", "try", "withCallingHandlers", "suppressWarnings", "suppressMessages", "system.time", "local"
)
