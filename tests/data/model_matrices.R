# Writes model_matrices.json, R's answers for test_models.py. In this folder: Rscript model_matrices.R
# The stored file is from R 4.2.2 and quantreg 5.94.
suppressMessages({library(quantreg); library(splines)})
cars <- read.csv("../../docs/cars93.csv")
for (name in c("Type", "Origin", "DriveTrain", "AirBags")) {
  values <- unique(cars[[name]])
  cars[[name]] <- factor(cars[[name]], values[order(tolower(values), method = "radix")])
}
models <- c(
  "LN(Price) ~ Horsepower + Type + Origin" = "log(Price) ~ Horsepower + Type + Origin",
  "Price ~ Luggage.room + Type + AirBags" = "Price ~ Luggage.room + Type + AirBags",
  "SQRT(Price) ~ Weight + Weight^2 + LOG10(Horsepower)" =
    "sqrt(Price) ~ Weight + I(Weight^2) + log10(Horsepower)",
  "Price ~ Horsepower*DriveTrain + Weight" = "Price ~ Horsepower*DriveTrain + Weight",
  "Price ~ Origin*AirBags*Weight" = "Price ~ Origin*AirBags*Weight",
  "Price ~ Type:Weight" = "Price ~ Type:Weight",
  "Price ~ Origin + Origin:DriveTrain" = "Price ~ Origin + Origin:DriveTrain",
  "Price ~ Origin*(Weight + MPG.city) - Origin:Weight" =
    "Price ~ Origin*(Weight + MPG.city) - Origin:Weight",
  "Price ~ CAT(Type, 'van') + Weight^-1" = "Price ~ relevel(Type, 'Van') + I(Weight^-1)",
  "MPG.city ~ SPLINE(Weight, 5)" = "MPG.city ~ ns(Weight, 5)",
  "MPG.city ~ SPLINE(Weight, 1) + SPLINE(Luggage.room, 2)" =
    "MPG.city ~ ns(Weight, 1) + ns(Luggage.room, 2)",
  "Price ~ SPLINE(LN(Horsepower), 3)*Origin" = "Price ~ ns(log(Horsepower), 3)*Origin",
  "Price ~ Weight + Type + Origin" = "Price ~ 0 + Weight + Type + Origin"
)
new <- data.frame(
  Horsepower = c(40, 150, 400), Weight = c(1500, 3000, 5000), MPG.city = c(40, 20, 12),
  Luggage.room = c(4, 14, 30), Type = c("Small", "Large", "Compact"),
  Origin = c("USA", "non-USA", "USA"), DriveTrain = c("Front", "4WD", "Rear"),
  AirBags = c("None", "Driver only", "Driver & Passenger")
)
numbers <- function(values) paste0("[", paste(sprintf("%.12g", values), collapse = ", "), "]")
for (name in c("Type", "Origin", "DriveTrain", "AirBags")) new[[name]] <- factor(new[[name]], levels(cars[[name]]))
entry <- function(model) {
  formula <- as.formula(models[[model]])
  rows <- droplevels(na.omit(cars[all.vars(formula)]))  # so that knots come from the used rows
  fit <- lm(formula, rows)
  x <- model.matrix(fit)
  objective <- function(tau) suppressWarnings(rq(formula, tau, rows))$rho
  sprintf(
    '"%s": {"con": %s, "rows": %d,\n "checksums": %s,\n "objectives": %s,\n "predicted": %s}',
    model, tolower(attr(terms(fit), "intercept") == 1), nrow(x),
    numbers(sqrt(seq_len(nrow(x))) %*% x),  # one number a column, which any cell would change
    numbers(sapply(c(0.5, 0.9), objective)), numbers(predict(fit, new))
  )
}
writeLines(c("{", paste(sapply(names(models), entry), collapse = ",\n"), "}"), "model_matrices.json")
