"""./dev pack, which starts in main.py."""
