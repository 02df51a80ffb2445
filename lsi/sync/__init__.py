"""Sources and the catalog to a change set."""
