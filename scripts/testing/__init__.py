"""./dev test, which starts in main.py."""
