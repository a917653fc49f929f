# Writes glm.json, R's answers for test_glm.py, and its tables. In this folder: Rscript glm.R.
# All the tables are from the packages MASS and robustbase, whose help pages give their sources.
suppressMessages({library(MASS); library(sandwich); library(robustbase)})
save <- function(rows, path) write.csv(rows, path, row.names = FALSE, quote = FALSE)
save(with(Pima.tr, data.frame(Glucose = glu, BMI = bmi, Age = age, Diabetes = +(type == "Yes"))),
     "../../docs/pima.csv")
save(with(Insurance, data.frame(District = paste("District", District), Engine = as.integer(Group),
     Age = as.integer(Age), Holders, Claims)), "../../docs/insurance.csv")
save(with(menarche, data.frame(Age, Total, Share = Menarche / Total)), "files/menarche.csv")
save(with(epilepsy, data.frame(Seizures = Ysum, Age10, Base4, Treated = +(Trt == "progabide"))),
     "files/epilepsy.csv")
save(with(carrots, data.frame(Share = success / total, total, logdose)), "files/carrots.csv")
save(foodstamp, "files/foodstamp.csv")

quote <- function(text) paste0('"', text, '"')
numbers <- function(values) paste0("[", paste(sprintf("%.13g", values), collapse = ", "), "]")
errors <- function(covariance) numbers(sqrt(diag(covariance)))
object <- function(parts) paste0("{", paste0(quote(names(parts)), ": ", parts, collapse = ", "), "}")

case <- function(file, model, family, weights = "", exposure = "", resistant = TRUE) {
  rows <- read.csv(file)
  n <- nrow(rows)
  rows$w <- if (weights == "") 1 else if (weights == "uneven") 1 + seq_len(n) %% 3 else rows[[weights]]
  rows$o <- if (exposure == "") 0 else log(rows[[exposure]])
  formula <- as.formula(paste(model, "+ offset(o)"))
  passes <- function(count, start = NULL) suppressWarnings(glm(formula, family, rows, weights = w,
    start = start, control = list(epsilon = 1e-15, maxit = count)))
  fit <- passes(50, coef(passes(50)))  # twice, so that its weights are those of the answer
  first <- predict(fit, rows[1, ], se.fit = TRUE)
  parts <- list(
    file = quote(file), model = quote(model), family = quote(family), weights = quote(weights),
    exposure = quote(exposure), coefficients = numbers(coef(fit)),
    deviances = numbers(c(fit$deviance, fit$null.deviance)),
    pass_0 = numbers(c(coef(passes(1)), passes(1)$deviance)),
    pass_2 = numbers(c(coef(passes(3)), passes(3)$deviance)), weights_2 = numbers(passes(3)$weights[1:3]),
    classical = errors(vcov(fit)), p = numbers(coef(summary(fit))[, 4]),
    hc1 = errors(vcovHC(fit, "HC1")), hc3 = errors(vcovHC(fit, "HC3")),
    `newey-west` = errors(NeweyWest(fit, floor(4 * (n / 100)^(2 / 9)), prewhite = FALSE)),
    cr1 = errors(vcovCL(fit, seq_len(n) %% 8, type = "HC1")),
    first_row = numbers(fit$family$linkinv(first$fit + qnorm(c(0.5, 0.025, 0.975)) * first$se.fit))
  )
  if (resistant) {
    # glmrob reads weights as trials, so any other weights become repeated rows.
    if (weights == "uneven") rows <- transform(rows[rep(seq_len(n), rows$w), ], w = 1)
    robust <- suppressWarnings(glmrob(formula, family, rows, weights = w, method = "Mqle",
      control = glmrobMqle.control(acc = 1e-12, maxit = 5000)))
    stopifnot(robust$converged)
    parts <- c(parts, resistant = numbers(coef(robust)), resistant_errors = errors(vcov(robust)))
  }
  object(parts)
}
pima <- "Diabetes ~ Glucose + BMI + Age"
seizures <- "Seizures ~ Age10 + Base4 + Treated"
cases <- c(
  case("../../docs/pima.csv", pima, "binomial"),
  case("../../docs/pima.csv", pima, "binomial", "uneven"),
  case("files/foodstamp.csv", "participation ~ tenancy + suppl.income + income", "binomial"),
  case("files/menarche.csv", "Share ~ Age", "binomial", "Total"),
  case("files/carrots.csv", "Share ~ logdose", "binomial", "total"),
  case("files/epilepsy.csv", seizures, "poisson"),
  case("files/epilepsy.csv", seizures, "poisson", "uneven"),
  case("../../docs/insurance.csv", "Claims ~ Engine + Age", "poisson", exposure = "Holders"),
  case("files/engel.csv", "foodexp ~ income", "poisson", resistant = FALSE)
)
versions <- paste(R.version.string, "robustbase", packageVersion("robustbase"), "sandwich",
                  packageVersion("sandwich"))
writeLines(c(paste0('{"versions": ', quote(versions), ', "cases": ['),
             paste(cases, collapse = ",\n"), "]}"), "glm.json")
