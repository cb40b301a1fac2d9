"""Worksheet functions for Excel, through xlwings: their definitions, their VBA wrappers and the installer."""
