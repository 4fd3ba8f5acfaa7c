"""Our own estimators. Stored and exported models name these modules, so they must not move.

Exported scripts hold their source, so top-level names must differ from module to module.
"""
