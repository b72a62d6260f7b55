"""Results for people to read: tables, charts and the page that holds them."""
