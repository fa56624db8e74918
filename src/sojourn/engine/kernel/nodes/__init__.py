"""Where jobs come from, where they stay, and how they move on."""
