# Writes named_errors.json, R's answers for test_named_errors.py, and three of its tables.
# In this folder: Rscript named_errors.R. The JSON names the versions that it is from.
suppressMessages({library(quantreg); library(sandwich); library(MASS); library(robustbase)})
data(engel)
write.csv(engel, "files/engel.csv", row.names = FALSE)
write.csv(as.data.frame(phones), "files/phones.csv", row.names = FALSE)
write.csv(stackloss, "files/stackloss.csv", row.names = FALSE)

models <- c(
  engel = "foodexp ~ income", phones = "calls ~ year", starsCYG = "log.light ~ log.Te",
  stackloss = "stack.loss ~ Air.Flow + Water.Temp + Acid.Conc.", wood = "y ~ x1 + x2 + x3 + x4 + x5"
)
cases <- list()
equal_slopes <- list()

for (table in names(models)) for (weighted in c(FALSE, TRUE)) {
  rows <- read.csv(sprintf("files/%s.csv", table))
  n <- nrow(rows)
  formula <- as.formula(models[[table]])
  # Uneven weights, so that no quantile has several solutions. rlm needs them to have a mean of 1.
  w <- if (weighted) sqrt(1 + seq_len(n) %% 7) else rep(1, n)
  w <- w / mean(w)
  clusters <- seq_len(n) %% 8
  lag <- floor(4 * (n / 100)^(2 / 9))
  about <- list(table = table, model = models[[table]], weighted = weighted)

  keep <- function(family, errors, fit, covariance, param = NA, df = n - length(coef(fit))) {
    b <- unname(coef(fit))
    se <- unname(sqrt(diag(covariance)))
    f <- drop(b[-1] %*% solve(covariance[-1, -1], b[-1])) / (length(b) - 1)
    first <- model.matrix(formula, rows)[1, ]
    cases[[length(cases) + 1]] <<- c(about, list(
      family = family, param = param, errors = errors, df = df, std_err = se,
      p = 2 * pt(-abs(b / se), df), f = f, f_p = pf(f, length(b) - 1, df, lower.tail = FALSE),
      margin = qt(0.975, df) * sqrt(drop(first %*% covariance %*% first))
    ))
  }
  sandwiches <- function(family, fit) {
    keep(family, "hc1", fit, vcovHC(fit, "HC1"))
    keep(family, "hc3", fit, vcovHC(fit, "HC3"))
    keep(family, "newey-west", fit, NeweyWest(fit, lag = lag, prewhite = FALSE))
    keep(family, "cr1", fit, vcovCL(fit, clusters, type = "HC1"), df = 7)
  }
  m_estimate <- function(psi) {
    start <- coef(suppressWarnings(rq(formula, 0.5, rows, weights = w)))  # as our bisquare starts
    rlm(formula, rows, weights = w, wt.method = "case", psi = psi, init = start, acc = 1e-12,
        maxit = 5000)
  }
  from_summary <- function(fit) summary(fit)$stddev^2 * summary(fit)$cov.unscaled

  fit <- lm(formula, rows, weights = w)
  keep("ols", "classical", fit, vcov(fit))
  sandwiches("ols", fit)

  if (table != "wood") {  # its fits have several local minima
    fit <- m_estimate(psi.huber)
    keep("huber", "classical", fit, from_summary(fit))
    if (!weighted) sandwiches("huber", fit)  # sandwich's bread for rlm squares any weights
    fit <- m_estimate(psi.bisquare)
    keep("bisquare", "classical", fit, from_summary(fit))
  }
  if (!weighted) {  # lmrob takes weights as inverse variances, so that its fit is another
    set.seed(1)
    fit <- lmrob(formula, rows, nResample = 5000, k.max = 2000, refine.tol = 1e-10, rel.tol = 1e-10)
    keep("mm", "classical", fit, vcov(fit))
  }

  if (table %in% c("engel", "starsCYG", "stackloss")) for (errors in c("nid", "ker")) {
    fits <- lapply(c(0.3, 0.5, 0.7), function(tau) rq(formula, tau, rows, weights = w))
    for (fit in fits) {
      covariance <- suppressWarnings(summary(fit, se = errors, covariance = TRUE))$cov
      keep("quantile", errors, fit, covariance, fit$tau)
    }
    test <- suppressWarnings(anova.rqlist(fits, se = errors, joint = FALSE))$table
    equal_slopes[[length(equal_slopes) + 1]] <- c(about, list(errors = errors, p = I(test$pvalue)))
  }
}

# Ten random rows on which lmrob's formula gives the intercept a negative variance.
few <- data.frame(
  a = c(1, 36, 27, 55, 49, 60, 2, 14, 65, 32), b = c(54, 77, 2, 87, 1, 1, 99, 73, 47, 25),
  y = c(85, 56, 91, 25, 16, 94, 24, 33, 77, 80)
)
fit <- suppressWarnings(lmrob(y ~ a + b, few, nResample = 5000, k.max = 2000, max.it = 500))
negative <- list(table = as.list(few), std_err = unname(sqrt(diag(vcov(fit)))))

packages <- c("base", "quantreg", "sandwich", "MASS", "robustbase")
versions <- lapply(setNames(packages, packages), function(name) format(packageVersion(name)))
json <- function(value) jsonlite::toJSON(value, auto_unbox = TRUE, digits = I(10), na = "null")
lines <- function(values) paste(sapply(values, json), collapse = ",\n")
writeLines(sprintf(
  '{"versions": %s,\n"negative_variance": %s,\n"cases": [\n%s\n],\n"equal_slopes": [\n%s\n]}',
  json(versions), json(negative), lines(cases), lines(equal_slopes)
), "named_errors.json")
