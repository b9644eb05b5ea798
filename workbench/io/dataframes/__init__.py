"""Taking tables from pandas, and handing them back."""
