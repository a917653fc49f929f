# Writes drifting_seasons.json. Run it from the project's folder.
# Both series come with R, from Durbin and Koopman (2001) and Box, Jenkins and Reinsel (1994).
airline <- function(y, fixed = NULL) {
  fit <- arima(log(y), c(0, 1, 1), c(0, 1, 1), fixed = fixed, transform.pars = is.null(fixed))
  ahead <- predict(fit, 3 * frequency(y))
  list(y = as.numeric(y), period = frequency(y), predicted = as.numeric(ahead$pred),
       error = as.numeric(ahead$se))
}
thetas <- c(-0.4, -0.6)
jsonlite::write_json(list(
  estimated = list(gas = airline(UKgas), passengers = airline(AirPassengers)),
  fixed = list(passengers = airline(AirPassengers, thetas),
               `with gaps` = airline(replace(AirPassengers, c(30, 100, 101, 140), NA), thetas))
), "tests/data/drifting_seasons.json", digits = 10, auto_unbox = TRUE, na = "null")
