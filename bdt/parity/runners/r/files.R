# Logs each path that a script opens or asks about. Packages that read in C ask about the path first.

watch_files <- function() {
  log <- file(file.path(FOLDER, "files"), "w")
  seen <- new.env()
  is_busy <- FALSE
  copies <- 0

  note <- function(event, paths, detail = "") {
    if (is_busy || !is.character(paths) || length(paths) > 10000) return()
    is_busy <<- TRUE
    on.exit(is_busy <<- FALSE)
    paths <- paths[!is.na(paths) & nzchar(paths) & nchar(paths, "bytes") < 1000 & !startsWith(paths, FOLDER)]
    for (path in path.expand(paths)) {
      if (!grepl("^([/\\\\]|[A-Za-z]:)", path, useBytes = TRUE)) path <- paste0(getwd(), "/", path)
      key <- paste(event, path, detail)
      if (!is.null(seen[[key]])) next
      seen[[key]] <- TRUE
      # What is about to be overwritten was an input, so its hash must be of what was read.
      if (event == "write" && !is.null(seen[[paste("read", path, "")]]) && file.exists(path)) {
        file.copy(path, file.path(FOLDER, detail <- paste0("copy-", Sys.getpid(), "-", copies <<- copies + 1)))
      }
      is_absent <- event %in% c("read", "ask") && !file.exists(path)
      writeLines(as_json(c(if (is_absent) "absent" else event, path, detail)), log, useBytes = TRUE)
      flush(log)
    }
  }
  opened <- function(path, mode) note(if (grepl("[wa]", mode)) "write" else if (nzchar(mode)) "read" else "ask", path)
  listed <- function(path, pattern, recursive) note(if (isTRUE(recursive)) "tree" else "list", path, c(pattern, "")[1])

  for (name in intersect(c("file", "gzfile", "bzfile", "xzfile", "zstdfile", "unz"), names(baseenv()))) {
    run_first(name, as.call(list(opened, quote(description), quote(open))))
  }
  run_first("file.exists", as.call(list(note, "ask", quote(c(...)))))
  run_first("file.rename", as.call(list(note, "write", quote(to))))
  run_first("Sys.glob", as.call(list(note, "glob", quote(paths))))
  for (name in c("path.expand", "normalizePath")) run_first(name, as.call(list(note, "name", quote(path))))
  for (name in c("list.files", "dir")) {
    run_first(name, as.call(list(listed, quote(path), quote(pattern), quote(recursive))))
  }
}

run_first <- function(name, code) {
  changed <- get(name, baseenv())
  body(changed) <- call("{", code, body(changed))
  replace_in_base(name, changed)
}

replace_in_base <- function(name, value) {
  unlockBinding(name, baseenv())
  assign(name, value, baseenv())
  lockBinding(name, baseenv())
}

# Base R has no JSON, and the user's R may have no package that does. A vector of one is a bare value.
as_json <- function(value) {
  joined <- function(open, items, close) paste0(open, paste(items, collapse = ","), close)
  if (is.list(value)) {
    value <- value[!vapply(value, is.null, NA)]
    items <- vapply(value, as_json, "")
    if (is.null(names(value)) || !length(value)) return(joined("[", items, "]"))
    return(joined("{", paste0(quoted(names(value)), ":", items), "}"))
  }
  items <- if (is.character(value)) quoted(value) else if (is.logical(value)) tolower(value) else sprintf("%.17g", value)
  if (length(items) == 1) items else joined("[", items, "]")
}

quoted <- function(text) paste0('"', gsub('(["\\\\])', "\\\\\\1", text, useBytes = TRUE), '"')[seq_along(text)]
