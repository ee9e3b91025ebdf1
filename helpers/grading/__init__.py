"""Intake, sandboxed runs and reports."""
