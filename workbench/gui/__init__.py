"""The window. No other folder imports Qt or pyqtgraph."""
