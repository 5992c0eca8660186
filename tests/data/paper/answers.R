# Writes answers.json. Run it in this folder: Rscript answers.R OHIO, where OHIO is geepack's as CSV.
suppressMessages({library(survey); library(car); library(nnet); library(splines); library(numDeriv)})
exact <- glm.control(epsilon = 1e-12, maxit = 100)
by_size <- function(x) relevel(factor(x), names(which.max(table(x))))
plain <- function(d) function(terms) glm(reformulate(terms, "y"), binomial, d, control = exact)
survey <- function(design) function(terms) svyglm(reformulate(terms, "y"), design, family = quasibinomial, control = exact)
is_survey <- function(m) inherits(m, "svyglm")
whole <- function(m, name) as.numeric(if (is_survey(m)) regTermTest(m, name)$p else Anova(m)[name, 3])
ratio <- function(m, term) {
  limits <- if (is_survey(m)) confint(m, ddf = m$df.residual) else confint.default(m)
  c(exp(c(coef(m)[term], limits[term, ])), coef(summary(m))[term, 4])
}

# A row for each number or level: counts, then the crude and the adjusted ratio with their tests.
odds_table <- function(d, fitter, names, w = rep(1, nrow(d))) {
  adjusted <- fitter(names)
  do.call(c, lapply(names, function(name) {
    crude <- fitter(name)
    lapply(if (is.factor(d[[name]])) levels(d[[name]]) else "", function(level) {
      rows <- if (level == "") rep(TRUE, nrow(d)) else d[[name]] == level
      both <- lapply(list(crude, adjusted), function(m) {
        term <- paste0(name, level)
        unname(c(if (term %in% names(coef(m))) ratio(m, term) else c(1, NA, NA, NA), whole(m, name)))
      })
      counts <- c(sum(rows), 100 * sum(w[rows]) / sum(w), sum(d$y[rows]), 100 * weighted.mean(d$y[rows], w[rows]))
      list(column = name, level = level, figures = c(counts, unlist(both)))
    })
  }))
}

# Mean changes in probability. `chances` gives a column for each class from weights and rows.
margins <- function(b, V, chances, d, w = rep(1, nrow(d))) {
  set <- function(name, value) { d[[name]][] <- value; d }
  pairs <- list(
    age = list(set("age", d$age - 5e-4), set("age", d$age + 5e-4), 1e-3),
    "arm=c" = list(set("arm", "b"), set("arm", "c"), 1),
    "sex=m" = list(set("sex", "f"), set("sex", "m"), 1))
  lapply(pairs, function(p) {
    effect <- function(b) colSums(w * (chances(b, p[[2]]) - chances(b, p[[1]]))) / sum(w) / p[[3]]
    J <- jacobian(effect, b, method.args = list(eps = 1e-3, d = 1e-2, zero.tol = 1))
    list(effect = unname(effect(b)), std_error = sqrt(diag(J %*% V %*% t(J))))
  })
}

d <- transform(read.csv("patients.csv"), arm = by_size(arm), sex = by_size(sex), smoker = factor(smoker))
names <- c("age", "dose", "arm", "sex", "smoker", "bmi")
design <- svydesign(~site, weights = ~w, data = d)
m <- plain(d)(names)
crossed <- c("age * sex", "arm * sex")
X <- function(rows) model.matrix(reformulate(crossed), rows)
binary <- function(b, rows) plogis(X(rows) %*% b)
mc <- plain(d)(crossed)
sc <- survey(design)(crossed)
d$grade <- relevel(factor(d$grade), "low")
mn <- multinom(reformulate(crossed, "grade"), d, reltol = 1e-16, maxit = 2000, Hess = TRUE, trace = FALSE)
softmax <- function(b, rows) { e <- exp(cbind(0, X(rows) %*% matrix(b, ncol = 2))); (e / rowSums(e))[, c(2, 1, 3)] }
bend <- function(name) {
  k <- quantile(d[[name]], c(.05, .35, .65, .95), type = 1)
  d$s <- ns(d[[name]], knots = k[2:3], Boundary.knots = k[c(1, 4)])
  anova(m, plain(d)(c(names, "s")), test = "Rao")$Rao[2]
}
cooks <- sort(cooks.distance(m), decreasing = TRUE)[1:5]
pooled <- aggregate(cbind(events = y, trials = 1) ~ arm + sex + smoker, d, sum)

births <- transform(MASS::birthwt, y = low, race = by_size(race), smoke = factor(smoke), ht = factor(ht), ui = factor(ui))
voters <- transform(carData::CES11, y = as.numeric(abortion == "Yes"))
opinions <- c("province", "gender", "importance", "education", "urban")
voters[opinions] <- lapply(voters[opinions], function(x) by_size(as.character(x)))
children <- transform(read.csv(commandArgs(TRUE)[1]), y = resp, smoke = factor(smoke))

jsonlite::write_json(list(
  plain = odds_table(d, plain(d), names),
  survey = odds_table(d, survey(design), names, d$w),
  margins = list(
    plain = margins(coef(mc), vcov(mc), binary, d),
    survey = margins(coef(sc), vcov(sc), binary, d, d$w),
    classes = margins(c(t(coef(mn))), vcov(mn), softmax, d)),
  model = m$null.deviance - m$deviance,
  survey_model = as.numeric(regTermTest(survey(design)(names), reformulate(names))$p),
  gvif = unname(vif(m)),
  survey_gvif = unname(vif(survey(design)(names))),
  cooks = list(rows = as.numeric(names(cooks)), distances = unname(cooks)),
  pooled_cooks = unname(cooks.distance(glm(cbind(events, trials - events) ~ arm + sex + smoker, binomial, pooled, control = exact))),
  bends = sapply(c("age", "dose", "bmi"), bend, simplify = FALSE),
  birthwt = odds_table(births, plain(births), c("age", "lwt", "race", "smoke", "ptl", "ht", "ui", "ftv")),
  CES11 = odds_table(voters, survey(svydesign(~1, weights = ~weight, data = voters)), opinions, voters$weight),
  ohio = odds_table(children, survey(svydesign(~id, probs = ~1, data = children)), c("age", "smoke"))
), "answers.json", digits = I(10), auto_unbox = TRUE, na = "null")
