"""The rule workspace, which every engine that makes rules shares."""
