# Runs a script as Rscript would, or a document's chunks as knitr would, under the tracer.
# These files are loaded into an environment of their own, which the script can neither see nor empty.

SCRIPT <- Sys.getenv("BDT_SCRIPT")
FOLDER <- Sys.getenv("BDT_FOLDER")

start <- function() {
  setwd(Sys.getenv("BDT_CWD"))
  options(device = function(...) grDevices::pdf(NULL), bdt.step = next_step)
  # A script may look for its own path here, and may ask whether it is at the top level.
  arguments <- sub("^--file=.*", paste0("--file=", Sys.getenv("BDT_NAME")), commandArgs())
  own <- commandArgs(TRUE)
  replace_in_base("commandArgs", function(trailingOnly = FALSE) if (trailingOnly) own else arguments)
  attach(name = "bdt", warn.conflicts = FALSE, list(
    sys.nframe = function() max(0L, base::sys.nframe() - 1L - state$our_frames)
  ))
  for (name in c("quit", "q")) run_first(name, as.call(list(note_quit)))
  ignore_ties()
  watch_files()
  scope_of(globalenv())
  # At exit, so that a script may end with quit().
  reg.finalizer(globalenv(), onexit = TRUE, finish)
  state$is_open <- FALSE
  state$at <- 0
  if (exists("globalCallingHandlers")) globalCallingHandlers(error = function(error) state$error <- conditionMessage(error))
}

# predict() breaks near ties with max.col, which moves the stream. That does not make its result random.
ignore_ties <- function() {
  break_ties <- max.col
  replace_in_base("max.col", function(...) {
    quiet <- Filter(function(scope) identical(seed(), scope$seed), state$scopes)
    on.exit(for (scope in quiet) scope$seed <- seed())
    break_ties(...)
  })
}

# R's top level calls this once for each statement, so handlers and warnings behave as they do there.
next_step <- function() {
  if (state$is_open) quit(status = 1) # the last one failed, and options(error) let R go on
  if (isTRUE(state$is_done)) return()
  state$is_open <- TRUE
  if (Sys.getenv("BDT_KNIT") == "yes") {
    knit_document()
  } else {
    if (state$at == 0) state$statements <- statements_of(parse(SCRIPT, keep.source = TRUE), TRUE)
    if ((state$at <- state$at + 1) <= length(state$statements)) run_statement(state$statements[[state$at]])
  }
  state$is_done <- state$at >= length(state$statements)
  state$is_open <- FALSE
}

statements_of <- function(parsed, is_last) {
  mains <- main_functions(parsed)
  last <- max(0, which(vapply(parsed, makes_something, NA)))
  lapply(seq_along(parsed), function(at) {
    place <- place_of(attr(parsed, "srcref")[[at]])
    instrumented(parsed[[at]], place, is_last && at >= last, mains)
  })
}

run_statement <- function(statement) {
  state$our_frames <- withVisible(eval(quote(base::sys.nframe()), globalenv()))$value
  outcome <- withVisible(eval(statement, globalenv()))
  code <- state$step$statement
  if (outcome$visible) {
    is_value <- !is_formatted(code) && !is_glimpse(code) && !head_of(code) %in% c("(", "lapply")
    if (is_value && is.language(code)) printed(site_of(code, state$step[c("line", "code")], FALSE), outcome$value)
    eval(quote(base::print(value)), list(value = outcome$value), globalenv())
  }
  close_scopes()
}

knit_document <- function() {
  if (!requireNamespace("knitr", quietly = TRUE)) stop("R needs the package knitr to run this document.")
  lines <- readLines(SCRIPT, encoding = "UTF-8", warn = FALSE)
  if (any(grepl("^params:", lines))) {
    assign("params", lapply(knitr::knit_params(lines), `[[`, "value"), globalenv())
    state$scopes[[1]]$before <- variables_in(state$scopes[[1]])
  }
  front <- if (requireNamespace("yaml", quietly = TRUE) && identical(trimws(lines[1]), "---")) {
    yaml::yaml.load(lines[seq(2, max(2, which(trimws(lines) == "---")[2] - 1, na.rm = TRUE))], eval.expr = FALSE)
  }
  knitr::opts_chunk$set(error = FALSE)
  if (is.list(front)) knitr::opts_chunk$set(front$execute[intersect(names(front$execute), c("eval", "error"))])
  knitr::opts_knit$set(root.dir = getwd(), progress = FALSE)
  knitr::opts_hooks$set(cache = function(options) utils::modifyList(options, list(cache = 0, fig.keep = "none")))
  knitr::knit_engines$set(python = function(options) "")
  reached <- 0
  knitr::knit_hooks$set(evaluate = function(code, ...) {
    # knitr hands over a chunk's lines without their place, so they are looked for further down.
    wanted <- trimws(code)
    is_there <- function(at) identical(trimws(lines[at + seq_along(code) - 1]), wanted)
    found <- Filter(is_there, which(trimws(lines) == wanted[1]))
    state$first_line <- c(found[found > reached], found, reached)[1]
    reached <<- max(reached, state$first_line)
    may_fail <- isTRUE(as.logical(knitr::opts_current$get("error")))
    parsed <- if (may_fail) try(parse(text = code, keep.source = TRUE)) else parse(text = code, keep.source = TRUE)
    for (statement in if (is.expression(parsed)) statements_of(parsed, FALSE)) {
      if (may_fail) try(run_statement(statement)) else run_statement(statement)
    }
    list()
  })
  knitr::knit(SCRIPT, file.path(FOLDER, "knitted.md"), quiet = TRUE, envir = globalenv())
}

note_quit <- function() {
  if (!isTRUE(state$is_open) || !is.null(state$error) || !is.null(state$failure)) return()
  are_last <- vapply(state$scopes, function(scope) is.null(scope$step) || scope$step$is_last, NA)
  if (all(are_last)) state$is_open <- FALSE else state$failure <- list(line = state$step$line, how = "early")
}

finish <- function(...) {
  if (state$is_open && is.null(state$failure)) {
    state$failure <- list(line = state$step$line, message = c(state$error, geterrmessage())[1], how = "error")
  }
  if (is.null(state$failure)) close_scopes(all = TRUE)
  fields <- c("name", "role", "steps", "inputs", "rows", "local", "shown", "saved", "terms")
  base_packages <- c("base", "compiler", "datasets", "graphics", "grDevices", "grid", "methods", "parallel")
  loaded <- sort(setdiff(loadedNamespaces(), c(base_packages, "splines", "stats", "stats4", "tcltk", "tools", "utils")))
  index <- list(
    failure = state$failure,
    steps = state$steps,
    values = lapply(seq_len(state$count), function(number) {
      mget(fields, state$values[[as.character(number)]], ifnotfound = list(NULL))
    }),
    unmade = state$unmade,
    most_rows = state$most_rows,
    versions = c(list(R = format(getRversion())), sapply(loaded, function(name) {
      unname(getNamespaceVersion(name))
    }, simplify = FALSE)),
    # R's own files may lie beside its home, and the packages that renv links in lie outside its library.
    libraries = as.list(c(
      R.home(), sub("/lib(64)?/R$", "", R.home()), .libPaths(), tempdir(),
      normalizePath(find.package(loaded, quiet = TRUE))
    ))
  )
  writeLines(as_json(index), file.path(FOLDER, "index.json"), useBytes = TRUE)
}
