"""What every part needs: errors, findings, dates, typed values, number formats and result tables."""
