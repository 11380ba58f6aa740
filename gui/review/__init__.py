"""The Review workspace: the session list and the viewer."""
