"""Numbers, lists and users' text, written for people."""
