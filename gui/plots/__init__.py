"""Plots that the workspaces share."""
