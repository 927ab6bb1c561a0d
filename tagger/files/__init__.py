"""The one place that writes files, so that no command can destroy what it did not make."""
