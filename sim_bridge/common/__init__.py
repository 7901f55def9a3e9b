"""What every layer uses: errors, settings, frames, files and the kernel cache."""
