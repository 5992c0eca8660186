# Writes expected.json from pupils.csv, which is synthetic. R 4.2, survey 4.1.
library(survey)
pupils <- read.csv("pupils.csv", stringsAsFactors = TRUE)
tight <- glm.control(epsilon = 1e-14)

answers <- function(ids, weights, formula, tests) {
  design <- svydesign(ids = ids, weights = weights, data = pupils)
  fitted <- function(formula) svyglm(formula, design, family = quasibinomial, control = tight)
  fit <- fitted(formula)
  table <- cbind(coef(summary(fit))[, -3], confint(fit))
  colnames(table) <- c("estimate", "std_error", "p_value", "ci_low", "ci_high")
  tested <- lapply(names(tests), function(term) {
    test <- regTermTest(fitted(tests[[term]]), term)
    list(term = term, df = test$df, statistic = c(test$Ftest), p_value = c(test$p))
  })
  list(degrees = fit$df.residual, coefficients = as.data.frame(table), tests = tested)
}

mains <- y ~ age + size + track + sex
crossed <- y ~ age + size + track * sex
levels <- y ~ track + sex
pupils$one <- 1
mean_age <- function(ids) svymean(~age, svydesign(ids = ids, weights = ~w, data = pupils))
cat(jsonlite::toJSON(list(
  mean_age = c(coef(mean_age(~1)), SE(mean_age(~school)), SE(mean_age(~1))),
  weights = answers(~1, ~w, mains, list(age = mains, track = mains)),
  clusters = answers(~school, ~one, mains, list(size = mains, track = mains)),
  crossed = answers(~school, ~w, crossed, list(age = crossed, track = mains, `track:sex` = crossed)),
  levels_weights = answers(~1, ~w, levels, list(track = levels)),
  levels_both = answers(~school, ~w, levels, list(track = levels))
), digits = 12, auto_unbox = TRUE), "\n", file = "expected.json")
