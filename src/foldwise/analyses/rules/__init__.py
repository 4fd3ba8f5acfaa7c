"""Association rules: which items go together in baskets."""
