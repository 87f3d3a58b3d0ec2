# Multiple regression on real data: 21 days of a plant that oxidises ammonia to nitric acid.
# From Brownlee (1965), Statistical Theory and Methodology in Science and Engineering; public
# domain, as distributed with statsmodels.
title: Ammonia lost up the stack

datasets:
  plant:
    path: data/multiple/stackloss.csv

models:
  full:
    formula: stack_loss ~ air_flow + water_temp + acid_conc
    predict:
      - {air_flow: 60, water_temp: 20, acid_conc: 85}
    compare_with: [reduced]        # is acid_conc worth keeping?
  reduced:
    formula: stack_loss ~ air_flow + water_temp
