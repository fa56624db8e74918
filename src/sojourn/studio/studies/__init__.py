"""Each study as a form, a job, and changes that can be made to the model."""
