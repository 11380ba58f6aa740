"""Diagnosis: methods, the engines built from them, evaluation and stored models."""
