# A straight line through seven points: the usual lecture-note example.
# Run it with:  fitsheet run line.yaml
title: Seven-point line

# report: {laboratory: Trace Metals, paper: A4}   # also author, logo and templates

datasets:
  points:
    path: data/line/points.csv     # a file, a folder or a glob such as data/**/*.csv
    # where: {Type: Std}           # use only some rows
    # group_by: [Element]          # fit each group apart
    # units: {x: mg/L}             # otherwise read from the header or a units row
    # exclude:
    #   - {line: 4, reason: air bubble}

models:
  line:
    formula: y ~ x                 # also y ~ x + x^2, y ~ a * b, log(y) ~ x, y ~ 0 + x
    # weights: 1/x^2
    # predict: [{x: 2.5}]
    # accept: {r2: ">= 0.995"}
