"""Multiple imputation of a regression's predictors, by the regression itself, and Rubin's rules."""
