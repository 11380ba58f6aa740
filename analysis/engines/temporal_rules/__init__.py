"""Temporal rules: ordered, readable rules on how channels stand and change."""
