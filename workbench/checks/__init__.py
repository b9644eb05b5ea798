"""Every detector. A check is declared once, in the module of its kind."""
