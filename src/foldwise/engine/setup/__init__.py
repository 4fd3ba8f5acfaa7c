"""From a table and a spec to a problem: the guesses, and the checks of the options."""
