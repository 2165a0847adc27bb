"""What every layer needs: errors, progress, array helpers, files and the cache."""
