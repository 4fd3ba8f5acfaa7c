"""Statistics on columns, shared by the profile and the checks."""
