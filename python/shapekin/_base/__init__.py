"""What every layer needs: errors, types, array checks, units, metadata, batches and progress."""
