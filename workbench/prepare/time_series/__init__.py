"""Features from the past of a time series: lags and rolling windows.

Rows of one time count as one: a lag is their mean, or the label that they agree on. Weeks start on
Monday, and training rows see only training rows. The step keeps the end of each series, up to
100,000 cells, so that later data carries on from it. A recipe looks back on the targets that new
data has, but a transformer does not.
"""
