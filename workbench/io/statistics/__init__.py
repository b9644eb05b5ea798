"""The data files of SPSS, Stata and SAS."""
