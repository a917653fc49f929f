# Writes average_chances.json. Run it in this folder. It needs marginaleffects and sandwich.
library(marginaleffects)

pima <- read.csv("../../docs/pima.csv", stringsAsFactors = TRUE)
pima$Stage <- factor(ifelse(pima$Age < 25, "a", ifelse(pima$Age < 40, "b", "c")))
ends <- function(name) unname(quantile(pima[[name]], c(0.1, 0.9), type = 1))

compared <- function(fit, name, values, vcov, held = list()) {
  rows <- pima
  rows[names(held)] <- held
  variables <- setNames(list(values), name)
  both <- avg_predictions(fit, newdata = rows, variables = variables, type = "response")
  difference <- avg_comparisons(
    fit, newdata = rows, variables = variables, vcov = vcov, numderiv = "fdcenter"
  )
  list(
    name = name, ends = as.character(values), held = unname(held), chances = both$estimate,
    difference = difference$estimate, error = difference$std.error
  )
}

case <- function(model, formula, errors, comparisons) {
  fit <- glm(formula, binomial, pima, control = list(epsilon = 1e-14))
  vcov <- if (errors == "classical") vcov(fit) else sandwich::vcovHC(fit, toupper(errors))
  list(model = model, errors = errors, comparisons = comparisons(fit, vcov))
}

plain <- function(fit, vcov) list(
  compared(fit, "Glucose", ends("Glucose"), vcov),
  compared(fit, "BMI", ends("BMI"), vcov),
  compared(fit, "Stage", c("a", "b"), vcov),
  compared(fit, "Stage", c("a", "c"), vcov)
)
at_both_ends <- function(fit, vcov) lapply(
  ends("BMI"), function(bmi) compared(fit, "Glucose", ends("Glucose"), vcov, list(BMI = bmi))
)
curved <- function(fit, vcov) list(compared(fit, "Glucose", ends("Glucose"), vcov))

cases <- list(
  case("Glucose + BMI + Stage", Diabetes ~ Glucose + BMI + Stage, "classical", plain),
  case("Glucose + BMI + Stage", Diabetes ~ Glucose + BMI + Stage, "hc1", plain),
  case("Glucose * BMI + Age", Diabetes ~ Glucose * BMI + Age, "classical", at_both_ends),
  case("SPLINE(Glucose, 3) + LN(Age)", Diabetes ~ splines::ns(Glucose, 3) + log(Age), "classical", curved)
)
writeLines(jsonlite::toJSON(cases, auto_unbox = TRUE, digits = 10), "average_chances.json")
