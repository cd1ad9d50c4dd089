"""Files in and out: tables and truth tables, exports, and saved runs."""
