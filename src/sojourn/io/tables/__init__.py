"""Reading CSV, Excel and Parquet tables as people save them, and their cells as values."""
