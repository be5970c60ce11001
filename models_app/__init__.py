"""Count tables, training runs, predictions and dashboards."""
