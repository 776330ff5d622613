"""./dev lint, which starts in main.py."""
