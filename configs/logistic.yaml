# Logistic regression of counts on the logarithm of a dose. The data are synthetic.
title: Acute toxicity (synthetic data)

datasets:
  assay:
    path: data/logistic/synthetic-assay.csv

models:
  dose_response:
    family: logistic
    formula: immobile ~ log10(dose)
    trials: exposed                # leave out if each row is one trial, coded 0/1 or pass/fail
    predict: [{dose: 5}]
    # firth: true                  # gives estimates even where the outcomes are separated
