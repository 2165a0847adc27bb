"""What the window shows, and the jobs that compute it. Plain Python: no Qt."""
