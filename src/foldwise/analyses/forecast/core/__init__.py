"""The computation of a forecast, from a table's rows to predictions and scores.

Exported scripts hold the source of these modules, so they import nothing else of foldwise, and no
two of them define the same name.
"""
