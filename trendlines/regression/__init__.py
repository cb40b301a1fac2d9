"""Several predictors and time: formula, terms, model, diagnostics, selection and forecast."""
