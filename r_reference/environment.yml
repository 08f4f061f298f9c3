# The R that the fixtures were recorded with. rpy2 3.6 does not load against an R older than 4.5.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - r-base=4.5
  - r-mass
  - r-ash
  - r-caret
  - r-catools
  - r-data.table
  - r-e1071
  - r-haven
  - r-knitr
  - r-mvtnorm
  - r-proc
  - r-psych
  - r-renv
  - r-rstatix
  - r-sda
  - r-yaml
  - rpy2
