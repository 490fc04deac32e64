"""Encoding inputs, and tuning, fitting and scoring models."""
