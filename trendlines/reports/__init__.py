"""Results as records, sheets and plots."""
