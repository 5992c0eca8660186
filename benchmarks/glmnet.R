# Rscript glmnet.R FOLDER LAMBDA THRESHOLD, on the matrix that lasso.py wrote there.
# With a LAMBDA of 0 it is cross-validated. Writes the seconds, the intercept and the weights.
suppressMessages(library(glmnet))
given <- commandArgs(trailingOnly = TRUE)
read <- function(name, what) {
  path <- file.path(given[1], name)
  readBin(path, what, file.size(path))
}
y <- read("y", "integer")
x <- if (file.exists(file.path(given[1], "i"))) {
  sparseMatrix(i = read("i", "integer"), p = read("p", "integer"), x = read("x", "double"), index1 = FALSE)
} else {
  matrix(read("x", "double"), length(y))
}
lambda <- as.numeric(given[2]) / length(y)
fit <- function() {
  if (lambda > 0) {
    coef(glmnet(x, y, "binomial", lambda = lambda, standardize = FALSE, thresh = as.numeric(given[3])))
  } else {
    coef(cv.glmnet(x, y, family = "binomial", nfolds = 5, standardize = FALSE), "lambda.min")
  }
}
set.seed(0)
if (lambda > 0) invisible(fit())  # the first call loads code
seconds <- system.time(weights <- fit())[["elapsed"]]
writeBin(c(seconds, as.numeric(weights)), file.path(given[1], "answer"))
