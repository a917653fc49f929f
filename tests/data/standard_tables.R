# Writes standard_tables.json: public tables that ship with R and its packages, each with the least
# sum of absolute residuals and the coefficients that quantreg's rq finds. The last column is y.
suppressMessages({library(quantreg); library(robustbase); library(MASS)})
data(barro)
tables <- list(
  stackloss = stackloss,
  mtcars = mtcars[c("cyl", "disp", "drat", "mpg")],
  mtcars_five = mtcars[c("disp", "hp", "wt", "qsec", "am", "mpg")],
  swiss = swiss[c(2:6, 1)],
  cars = cars,
  trees = trees,
  women = women,
  longley = longley[2:7],
  attitude = attitude[c(2:6, 1)],
  savings = LifeCycleSavings[c(2:5, 1)],
  airquality = na.omit(airquality[c(2:4, 1)]),
  iris = iris[c(2:4, 1)],
  rock = rock,
  arrests = USArrests[c(2:4, 1)],
  freeny = data.frame(freeny.x, y = as.numeric(freeny.y)),
  hills = hills,
  phones = as.data.frame(phones),
  animals = Animals,
  cats = cats[2:3],
  hbk = hbk,
  stars = starsCYG,
  wood = wood,
  coleman = coleman,
  salinity = salinity,
  aircraft = aircraft,
  delivery = delivery,
  barro = barro[c(2:6, 1)]
)
numbers <- function(v) paste0("[", paste(format(v, digits = 15, trim = TRUE, drop0trailing = TRUE), collapse = ","), "]")
lines <- sapply(names(tables), function(name) {
  table <- as.matrix(tables[[name]]); k <- ncol(table)
  fit <- suppressWarnings(rq(table[, k] ~ table[, -k]))
  sprintf('"%s": {"least_sum": %.15g, "coefficients": %s, "columns": [%s]}', name,
          sum(abs(resid(fit))), numbers(coef(fit)), paste(apply(table, 2, numbers), collapse = ","))
})
writeLines(c("{", paste(lines, collapse = ",\n"), "}"), "standard_tables.json")
