"""What the models of a site's local environment share."""
