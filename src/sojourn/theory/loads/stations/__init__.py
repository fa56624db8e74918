"""What one station can do with the jobs that come to it."""
