"""./dev bench, which starts in main.py."""
