"""Exact duplicates, and near-duplicates by record linkage.

Rows are sorted in several ways and paired with their neighbours. The most promising pairs, 300,000
or one for every two rows if that is more, are compared in up to 20 columns. A Fellegi-Sunter model
then finds those that are alike beyond chance, and related records and mere namesakes are
discounted. Stacked lists that spell everything alike are matched only if the column that tells them
apart holds file names, or has a heading such as `source`.

With a user's weights, a pair's likeness is the weighted mean of its fields: 1 for the same, 0.9 for
a slip, 0.75 for similar or longer, 0.4 for partly alike and 0.2 for another word or number. Fields
with a gap are left out, as long as half of the weight remains.
"""
