# Runs a user's script as Rscript would, and saves each of its variables with the line that made it.
# Everything here is local, so the script can neither see it nor remove it.
local(envir = new.env(parent = baseenv()), {
  script <- Sys.getenv("BDT_SCRIPT")
  answers <- Sys.getenv("BDT_ANSWERS")
  setwd(dirname(script))
  options(device = function(...) grDevices::pdf(NULL))
  # A script may look here for its own folder.
  arguments <- sub("^--file=.*", paste0("--file=", basename(script)), commandArgs())
  attach(name = "bdt", warn.conflicts = FALSE, list(
    commandArgs = function(trailingOnly = FALSE) if (trailingOnly) character() else arguments,
    # A script may ask whether it is at the top level, so our own frames must not count.
    sys.nframe = function() max(0L, base::sys.nframe() - 1L - our_frames)
  ))

  seed <- function() get0(".Random.seed", globalenv(), inherits = FALSE)
  variables <- function() as.list(globalenv())
  before <- variables()
  made <- list()
  line <- 0
  code <- ""
  seed_before <- seed()

  # predict() breaks near ties with max.col, which moves the stream. That does not make its result random.
  tie <- new.env()
  suppressMessages(trace("max.col", print = FALSE, where = baseenv(),
    tracer = as.call(list(function() tie$is_first <- identical(seed(), seed_before))),
    exit = as.call(list(function() if (tie$is_first) seed_before <<- seed()))
  ))

  take_note <- function(step) {
    now <- variables()
    # A new generator stands at 624, and some functions start one without drawing from it.
    drew <- !identical(seed(), seed_before) && !(is.null(seed_before) && identical(seed()[2], 624L))
    # As in colnames(x) <- ..., which leaves a sample what it was.
    is_touched_up <- is.call(step) && as.character(step[[1]])[1] %in% c("<-", "=") && is.call(step[[2]])
    for (name in sort(names(now))) {
      is_new <- !(name %in% names(before) && identical(now[[name]], before[[name]]))
      if (is_new && !(is_touched_up && !drew && isTRUE(made[[name]]$drew))) {
        made[[name]] <<- NULL
        made[[name]] <<- list(line = line, code = code, drew = drew)
      }
    }
    before <<- now
  }

  # At exit, so that a script may end with quit().
  reg.finalizer(globalenv(), onexit = TRUE, function(...) {
    take_note(NULL)
    made <- made[names(made) %in% names(before)]
    for (at in seq_along(made)) {
      value <- before[[names(made)[at]]]
      made[[at]]$rows <- if (is.atomic(value) || is.data.frame(value)) NROW(value) else 0
      saveRDS(value, file.path(answers, paste0(at, ".rds")), compress = FALSE, version = 2)
    }
    loaded <- setdiff(loadedNamespaces(), rownames(utils::installed.packages(.Library, priority = "base")))
    versions <- c(R = format(getRversion()), vapply(sort(loaded), function(name) unname(getNamespaceVersion(name)), ""))
    saveRDS(list(variables = made, versions = versions), file.path(answers, "index.rds"), compress = FALSE, version = 2)
  })

  withCallingHandlers(
    {
      our_frames <- withVisible(eval(quote(base::sys.nframe()), globalenv()))$value
      steps <- parse(basename(script), keep.source = TRUE)
      for (at in seq_along(steps)) {
        line <- attr(steps, "srcref")[[at]][1]
        code <- paste(as.character(attr(steps, "srcref")[[at]]), collapse = "\n")
        seed_before <- seed()
        outcome <- withVisible(eval(steps[[at]], globalenv()))
        if (outcome$visible) print(outcome$value)
        take_note(steps[[at]])
      }
    },
    error = function(condition) {
      writeLines(c(line, conditionMessage(condition)), file.path(answers, "error.txt"), useBytes = TRUE)
    }
  )
})
