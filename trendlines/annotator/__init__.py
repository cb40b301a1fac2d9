"""What to fit in a workbook, what is wrong with it, and batches."""
