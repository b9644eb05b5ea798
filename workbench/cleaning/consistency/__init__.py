"""Constraints between columns: functional dependencies, order, arithmetic and keys.

Candidates are screened on a sample and then counted on all rows. Dependencies are verified
strongest first, within a budget of about 60 million rows in all. An equation must hold in 85% of
the rows, and takes its terms from the nearest 40 columns of numbers (10 for three terms). In a
table of over 120 columns, each is compared with about 20 on either side.

Errors strike at random, so exceptions that gather in some groups, recur or share a cause are taken
as meant. Where the key is the likelier error, the key is flagged, with no fix.
"""
