# Times one job for peers.py. Each line of input: folder, rows, columns, time limit, expression
# and whether to run it only once.
suppressMessages({ library(quantreg); library(MASS); library(robustbase) })
input <- file("stdin", "r")
cat("ready\n"); flush(stdout())
while (length(line <- readLines(input, 1))) {
  request <- strsplit(line, "\t")[[1]]
  n <- as.integer(request[2]); m <- as.integer(request[3])
  X <- matrix(readBin(file.path(request[1], "x"), "double", n * m), n)
  y <- readBin(file.path(request[1], "y"), "double", n)
  kept <- new.env()  # for what a job prepares in its first run, which is not counted
  job <- eval(parse(text = paste("function()", request[5])))
  answer <- tryCatch({
    seconds <- c()
    # The same rule as timing.py.
    while (length(seconds) < 4 || sum(seconds[-1]) < 0.1) {
      setTimeLimit(elapsed = as.numeric(request[4]))
      started <- Sys.time()
      result <- suppressWarnings(job())
      seconds <- c(seconds, as.numeric(Sys.time() - started, units = "secs"))
      setTimeLimit()
      if ((seconds[1] > 1 && !length(kept)) || request[6] == "True") break
    }
    c(if (length(seconds) > 1) median(seconds[-1]) else seconds, result)
  }, error = function(e) Inf)
  setTimeLimit()
  cat("answer", sprintf("%.17g", answer), "\n")
  flush(stdout())
}
