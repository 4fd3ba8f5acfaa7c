"""Values and library calls as Python source."""
