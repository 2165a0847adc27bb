"""What the window shows, and the threads that compute it. No widgets."""
