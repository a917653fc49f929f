# Writes dependent_rows.json. Run it from the project's folder.
suppressMessages({library(clubSandwich); library(sandwich); library(jsonlite); library(nlme)})

clustered <- function(file, model, cluster) {
  data <- read.csv(file)
  fit <- lm(as.formula(model), data)
  test <- coef_test(fit, "CR2", cluster = data[[cluster]])
  list(file = file, model = model, cluster = cluster, errors = test$SE, df = test$df_Satt,
       p = test$p_Satt, cr1 = unname(sqrt(diag(vcovCL(fit, data[[cluster]], type = "HC1")))))
}

lake <- read.csv("docs/lake_huron.csv")
lake_gls <- summary(gls(Level ~ Year, lake, correlation = corAR1()))$tTable["Year", ]

sales <- read.csv("docs/dutch_sales.csv")
x <- model.matrix(~ as.numeric(as.Date(Date)) + factor(substr(Date, 6, 7)), sales)[, -1]
past <- 1:96
ahead <- predict(arima(log(sales$Sales[past]), c(1, 0, 1), xreg = x[past, ]), 12, x[-past, ])

# Far ahead, most of a forecast's variance is that of the coefficients.
set.seed(1)
long <- data.frame(t = 1:400, y = round(0.01 * (1:400) + as.numeric(arima.sim(list(ar = 0.5), 400)), 3))
long_gls <- gls(y ~ t, long, correlation = corAR1())
far <- cbind(1, c(450, 2000, 10000))
far_errors <- sqrt(long_gls$sigma^2 + rowSums(far %*% vcov(long_gls) * far))

joint <- function(file, model, cluster) {
  data <- read.csv(file)
  fit <- lm(as.formula(model), data)
  slopes <- constrain_zero(2:length(coef(fit)))
  test <- Wald_test(fit, slopes, "CR2", cluster = data[[cluster]], test = "HTZ")
  list(file = file, model = model, cluster = cluster, f = test$Fstat, p = test$p_val)
}

write_json(list(
  joint = list(
    joint("docs/children.csv", "Distance ~ Age + Sex", "Child"),
    joint("tests/data/files/grunfeld.csv", "invest ~ value + capital", "firm"),
    joint("docs/cars93.csv", "Price ~ Horsepower + Weight", "Type")
  ),
  far = list(y = long$y, t = far[, 2], error = far_errors),
  clustered = list(
    clustered("docs/children.csv", "Distance ~ Age + Sex", "Child"),
    clustered("tests/data/files/grunfeld.csv", "invest ~ value + capital", "firm"),
    clustered("docs/cars93.csv", "Price ~ Horsepower + Weight", "Type")
  ),
  lake = list(slope = lake_gls[[1]], error = lake_gls[[2]], p = lake_gls[[4]]),
  sales = list(predicted = exp(as.numeric(ahead$pred)), error = as.numeric(ahead$se))
), "tests/data/dependent_rows.json", digits = 12, auto_unbox = TRUE, pretty = TRUE)
