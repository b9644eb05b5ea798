"""Every change to a table. A step is declared once, in the module of its family."""
