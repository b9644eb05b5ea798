"""Learning from hand edits: what they share, and which other cells need the same.

Edits may share a change of text, a calculation, a replaced value or a value that goes with another
column's. Cells that were judged genuine, or left alone in a corrected row, count against a lesson.
Accepting one cell's suggestion counts as an edit, and pasting does not. A lesson's step replays on
other files, unless it had to name its rows to spare some cell.
"""
