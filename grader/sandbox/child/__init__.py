"""What runs beside a student's code. Nothing here knows of keys, marks or other students."""
