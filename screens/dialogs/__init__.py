"""Dialogs that ask or tell, and know nothing of the session."""
