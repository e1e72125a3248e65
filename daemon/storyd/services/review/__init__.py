"""Reviews: stories put before a person, and what that person said of them."""
