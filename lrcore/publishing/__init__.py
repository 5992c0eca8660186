"""A folder that is ready to deploy, and what it makes public."""
