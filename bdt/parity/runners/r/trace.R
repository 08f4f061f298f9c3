# Follows a script's variables from one statement to the next, and saves each value that they take.

MOST_PRINTED <- 1000
# Past this many variables, a plain assignment is taken to change only what it names, until the next full look.
MANY_VARIABLES <- 200

state <- list2env(list(
  steps = list(), values = new.env(), count = 0L, sites = 0L, first_line = 1L, most_rows = 0,
  scopes = list(), printing = list(), terms = list(), attached = character(), unmade = list()
))

seed <- function() get0(".Random.seed", globalenv(), inherits = FALSE)

# A function's arguments are left alone, since looking at one would evaluate it.
variables_in <- function(scope) mget(setdiff(ls(scope$env, sorted = FALSE), scope$arguments), scope$env)

scope_of <- function(env) {
  for (scope in state$scopes) if (identical(scope$env, env)) return(scope)
  scope <- list2env(list(env = env, current = new.env(), is_local = !identical(env, globalenv())))
  frame <- Position(function(each) identical(each, env), sys.frames())
  if (scope$is_local && !is.na(frame)) scope$arguments <- names(formals(sys.function(frame)))
  scope$before <- variables_in(scope)
  state$scopes <- c(scope, state$scopes)
  scope
}

enter <- function(step, env) {
  leave(scope <- scope_of(env))
  cat(step$line, "\n", file = file.path(FOLDER, "progress"), append = TRUE)
  step$inputs <- inputs_of(step$reads, except = step$bound)
  step$number <- add_step(step, calls_of(step$statement, env))
  if (head_of(step$statement) == "attach") state$attached <- c(state$attached, step$reads)
  for (name in step$reads) note_rows(get0(name, globalenv(), mode = "list"))
  scope$step <- state$step <- step
  scope$seed <- seed()
  state$error <- NULL
  state$terms <- list()
  invisible()
}

add_step <- function(place, calls = list()) {
  number <- length(state$steps) + 1L
  state$steps[[number]] <- list(line = place$line, code = place$code, calls = calls, inputs = place$inputs)
  number
}

record_of <- function(name) {
  for (scope in state$scopes) if (nzchar(name) && !is.null(found <- scope$current[[name]])) return(found)
}

# The values that these names hold now, and those that the script's own functions among them will read.
inputs_of <- function(names, except = NULL) {
  names <- unique(c(names, state$attached))
  found <- integer()
  at <- 0
  while ((at <- at + 1) <= length(names)) {
    if (!is.null(record <- record_of(names[at]))) {
      found <- c(found, record$number)
      names <- union(names, record$free)
      if (!names[at] %in% except) record$is_read <- TRUE
    }
  }
  found
}

new_record <- function(name, role, step, inputs) {
  state$count <- state$count + 1L
  record <- list2env(list(name = name, number = state$count, role = role, steps = step, inputs = inputs))
  state$values[[as.character(state$count)]] <- record
}

keep <- function(record, value) {
  record$rows <- if (is.atomic(value) || is.data.frame(value)) NROW(value) else 0
  record$saved <- TRUE
  # An environment is no result, and may hold the whole workspace.
  saveRDS(value, file.path(FOLDER, paste0(record$number, ".rds")), compress = FALSE, refhook = function(env) "")
}

# Sees what the scope's open statement did.
leave <- function(scope, is_last = FALSE) {
  if (is.null(step <- scope$step)) return()
  scope$step <- NULL
  named <- c(step$bound, step$touched)
  is_direct <- is_assignment(step$statement)
  before <- scope$before
  is_glance <- !is_last && is_direct && length(before) > MANY_VARIABLES && !calls_own_code(step)
  now <- if (is_glance) mget(named[vapply(named, exists, NA, scope$env, inherits = FALSE)], scope$env) else variables_in(scope)
  scope$glanced <- if (is_glance) step
  if (is_glance) before <- before[intersect(named, names(before))]
  # A generator that has just been started, or seeded, stands at 624.
  is_unused <- identical(seed()[2], 624L) && (is.null(scope$seed) || head_of(step$statement) == "set.seed")
  has_moved <- !identical(seed(), scope$seed) || "set.seed" %in% step$reads
  state$steps[[step$number]]$drew <- has_moved && !is_unused && !defines_function(step$statement)
  others <- setdiff(intersect(names(now), names(before)), named)
  changed <- if (!identical(now[others], before[others])) others[!mapply(identical, now[others], before[others])]
  for (name in intersect(named, intersect(names(now), names(before)))) {
    if (is_direct || name %in% step$touched || !identical(now[[name]], before[[name]])) changed <- c(changed, name)
  }
  for (name in sort(c(changed, setdiff(names(now), names(before))))) {
    note_change(scope, step, name, before[[name]], now[[name]])
  }
  for (name in setdiff(names(before), names(now))) {
    if (!is.null(record <- scope$current[[name]])) retire(record, before[[name]], "draft")
    scope$current[[name]] <- NULL
  }
  if (is_glance) scope$before[names(now)] <- now else scope$before <- now
  keep_printed()
}

calls_own_code <- function(step) {
  is_own <- function(name) identical(record_of(name)$role, "function")
  any(step$reads %in% c("assign", "eval", "source", "load", "<<-")) || any(vapply(step$reads, is_own, NA))
}

note_change <- function(scope, step, name, old, new) {
  record <- scope$current[[name]]
  if (!is.null(record) && name %in% step$touched && !name %in% step$bound) {
    record$steps <- c(record$steps, step$number)
    record$inputs <- union(record$inputs, setdiff(step$inputs, record$number))
    return()
  }
  if (!is.null(record)) retire(record, old, if (record$number %in% step$inputs) "draft" else "earlier")
  role <- if (is.function(new)) "function" else if (name %in% step$counters) "counter" else "last"
  record <- scope$current[[name]] <- new_record(name, role, step$number, step$inputs)
  record$local <- if (scope$is_local) "main"
  record$free <- if (is.function(new)) step$reads
  record$terms <- terms_in(new)
  note_rows(new)
}

# A draft gave way to a value made from it, or was removed. Unless something else used it, it is not kept.
retire <- function(record, value, role) {
  if (record$role == "last") record$role <- role
  if (record$role == "earlier" || (record$role == "draft" && isTRUE(record$is_read))) keep(record, value)
}

close_scopes <- function(all = FALSE) {
  for (scope in state$scopes) {
    leave(scope)
    if (!scope$is_local && !all) next
    if (!is.null(step <- scope$glanced)) {
      step$bound <- step$touched <- NULL
      scope$step <- step
      leave(scope, is_last = TRUE)
    }
    for (name in names(scope$before)) {
      if (!is.null(record <- scope$current[[name]])) keep(record, scope$before[[name]])
    }
  }
  state$scopes <- Filter(function(scope) !scope$is_local, state$scopes)
}

note_rows <- function(value) {
  if (!is.data.frame(value) && !is.matrix(value)) return()
  given <- if (is.data.frame(value) && .row_names_info(value) > 0) attr(value, "row.names")
  state$most_rows <- max(state$most_rows, NROW(value), if (is.integer(given)) given)
}

# A place that prints again and again, as in a loop, gives one result of all its values.
printed <- function(site, value) {
  if (!is.null(site$variable) && !is.null(record <- record_of(site$variable))) {
    record$shown <- TRUE
  } else if (!is.function(value) && !is.null(value) && !inherits(value, NOT_PRINTED)) {
    if (is.null(entry <- state$printing[[site$key]])) {
      steps <- unique(c(state$step$number, if (site$line != state$step$line) add_step(site)))
      role <- if (site$is_selection) "selection" else "printed"
      entry <- list(record = new_record("", role, steps, union(inputs_of(site$reads), state$step$inputs)))
      entry$record$terms <- terms_in(value)
    }
    if (length(entry$values) < MOST_PRINTED) entry$values <- c(entry$values, list(value))
    state$printing[[site$key]] <- entry
  }
  value
}

NOT_PRINTED <- c("gg", "ggplot", "trellis", "htmlwidget", "knitr_kable", "knit_asis", "help_files_with_topic")

keep_printed <- function() {
  for (entry in state$printing) {
    values <- entry$values
    are_single <- all(lengths(values) == 1) && all(vapply(values, is.atomic, NA))
    keep(entry$record, if (length(values) == 1) values[[1]] else if (are_single) unname(do.call(c, values)) else values)
  }
  state$printing <- list()
}

term <- function(operation, value) {
  state$terms <- c(state$terms, structure(list(value), names = operation))
  value
}

terms_in <- function(value) {
  terms <- state$terms
  state$terms <- list()
  if (!length(terms) || !is.double(value) || isS4(value) || !any(abs(unclass(value)) < 1e-6, na.rm = TRUE)) return()
  size <- size_of_terms(names(terms)[1], terms)
  if (is.finite(size)) size
}

# An error that the script's own try or tryCatch is about to take.
caught <- function(error, names, runs_main) {
  failure <- list(line = state$step$line, message = conditionMessage(error), how = "handled")
  if (runs_main) state$failure <- failure
  for (name in names) state$unmade[[name]] <- failure
}
