"""Campaigns: run lists, what they cover, and verified copies of them."""
