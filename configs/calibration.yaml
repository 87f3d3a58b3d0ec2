# A folder of instrument runs, each with standards and samples for three elements.
# The data are synthetic. In run-03 one cadmium standard was made up wrongly, so that run fails.
title: Metals in leachate (synthetic data)
report: {laboratory: Trace Metals}

datasets:
  runs:
    path: data/calibration/*.csv   # one report for each file
    where: {Type: Std}             # the rows that are standards
    group_by: [Element]            # one curve for each element

models:
  curve:
    formula: Intensity ~ Conc
    weights: 1/Conc^2              # scatter grows with concentration
    calibration:
      samples:                     # the unknowns; replicates share a name
        where: {Type: Sample}
        name: Sample ID
        dilution: Dilution
    accept:
      r2: ">= 0.99"
      standards: {tolerance_pct: 15, lowest_tolerance_pct: 20}
