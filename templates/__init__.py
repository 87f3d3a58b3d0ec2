"""The report templates, stylesheets and fonts."""
