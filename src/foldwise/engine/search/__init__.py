"""The values that a search may try, and the strategies that choose among them."""
