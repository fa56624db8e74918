"""Long work in other processes: started, watched, cancelled and kept for the page."""
