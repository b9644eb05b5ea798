"""Features from the past of a time series: lags and rolling windows."""
