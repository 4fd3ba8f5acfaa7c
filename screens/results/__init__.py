"""The Results screen and its parts.

`OpenRun` holds the run and draws any of its views, and `ViewPosition` says which view is shown.
Neither is a widget. `ViewTabs` and `ResultsBody` show what they are given and post messages, and
`ResultsPage` holds them all, and `ResultsScreen` connects it to the keys.
"""
