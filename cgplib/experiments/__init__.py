"""Many runs at once: repeating, saving and summarising them."""
