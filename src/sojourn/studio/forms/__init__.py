"""The forms: what each key is asked with, and the parts that its value is taken apart into."""
